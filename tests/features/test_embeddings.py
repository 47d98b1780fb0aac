import shutil

import numpy as np
import pytest

from mlc_core.data.dataset import Dataset, Documents, as_texts
from mlc_core.data.sample import sample_dataset
from mlc_core.errors import WorkbenchError
from mlc_core.features import embeddings
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset
from mlc_core.progress import Progress

MODEL = embeddings.MODELS["English"]


@pytest.fixture(autouse=True)
def _model_at_hand(missing):
    try:
        embeddings.embed(as_texts(["ready"]), MODEL)
    except WorkbenchError as error:
        missing(str(error))


def test_meaning_is_nearer_than_spelling_and_a_text_does_not_depend_on_its_batch():
    texts = ["I want my money back", "Please refund me", "I want my garden back", ""]
    vectors = embeddings.embed(as_texts(texts), MODEL)
    assert vectors[1] @ vectors[0] > vectors[1] @ vectors[2] + 0.1
    np.testing.assert_allclose(embeddings.embed(as_texts(texts[:1]), MODEL), vectors[:1], atol=1e-6)


def test_auto_uses_them_with_progress_and_a_bounded_cache(monkeypatch):
    sample, rows = sample_dataset(), np.arange(250)
    dataset = Dataset.from_labels(
        "few", sample.documents.take(rows), sample.labels[rows], sample.label_names
    )
    settings, events = preset().changed({"features": {"embeddings": MODEL}}), []
    run = train(dataset, settings, progress=Progress(events.append))
    assert any("embeddings" in name for name in run.member_names)
    assert len({event.fraction for event in events if event.stage == "Embedding the texts"}) > 5
    test = dataset.documents.take(run.rows("test"))
    np.testing.assert_allclose(run.model().scores(test), run.scores("test"), atol=1e-4)

    (cached,) = embeddings.cache_folder().iterdir()
    np.save(cached, np.zeros((250, 384), np.float32))
    assert not embeddings.embed(dataset.documents.texts, MODEL).any()
    monkeypatch.setattr(embeddings, "CACHE_BYTES", cached.stat().st_size)
    embeddings.embed(Documents(dataset.documents.texts[:200]).texts, MODEL)
    assert not cached.exists()


def test_a_folder_serves_as_a_model_and_an_empty_one_is_refused(tmp_path):
    with pytest.raises(WorkbenchError, match=r"has no model\.onnx"):
        embeddings.embed(as_texts(["a"]), str(tmp_path))
    for name in "onnx/model.onnx", "tokenizer.json":
        shutil.copy(embeddings._find(MODEL, name), tmp_path)
    texts = as_texts(["a text"])
    np.testing.assert_array_equal(
        embeddings.embed(texts, str(tmp_path)), embeddings.embed(texts, MODEL)
    )


def test_the_cache_follows_a_home_written_with_a_tilde(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MLC_HOME", "~/store")
    assert embeddings.cache_folder() == tmp_path.resolve() / "store" / "cache" / "embeddings"
