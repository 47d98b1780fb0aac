from dataclasses import replace

import numpy as np

from mlc_core.data.sample import sample_dataset
from mlc_core.data.summary import label_counts, labels_per_row
from mlc_core.storable import flatten, rebuild
from tests.data.files import CLEAN, TAGS, TEXTS, read, tags_of, texts_of


def test_the_content_id_follows_only_what_training_sees():
    dataset = read(CLEAN)
    assert read(CLEAN.replace("\n", "\r\n"), "other.csv").content_id == dataset.content_id
    assert read(CLEAN.replace("kettle", "pot")).content_id != dataset.content_id
    assert replace(dataset, tagged=~dataset.tagged).content_id != dataset.content_id


def test_a_data_set_survives_storage():
    dataset = read("text,size,colour,labels\none two three,1.5,red,a\nfour five six,2,blue,b\n")
    back = rebuild(*flatten(dataset))
    assert (back.content_id, back.reading, back.columns) == (
        dataset.content_id,
        dataset.reading,
        dataset.columns,
    )


def test_take():
    part = read(CLEAN).take(np.array([5, 0]))
    assert (texts_of(part), tags_of(part)) == ([TEXTS[5], TEXTS[0]], [TAGS[5], TAGS[0]])
    assert part.columns["id"].to_pylist() == ["6", "1"]


def test_the_sample_is_seeded_and_uneven():
    sample = sample_dataset()
    assert "synthetic" in sample.name
    assert sample.content_id == sample_dataset.__wrapped__().content_id
    assert label_counts(sample).max() > 20 * label_counts(sample).min()
    assert {0, 1, 2, 3} <= set(labels_per_row(sample))
