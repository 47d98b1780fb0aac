"""Small files for the reader's tests."""

import numpy as np

from mlc_core.data.dataset import label_lists
from mlc_core.data.read import Upload, read_dataset
from mlc_core.data.reading import Reading

TEXTS = [
    "The kettle came with a cracked lid",
    "Où est mon colis ? Déjà dix jours",
    "Late again, and I was charged twice",
    "Nothing more to ask, thank you",
    "Please send the invoice once more",
    "The box was late and crushed flat",
]
TAGS = [["damage"], ["late"], ["billing", "late"], [], ["billing"], ["damage", "late"]]


def upload(content, name="file.csv"):
    return Upload(name, content.encode() if isinstance(content, str) else content)


def read(content, name="file.csv", *, labels=None, test=None, **options):
    companions = {"labels": labels, "test": test}
    files = {
        role: upload(other, f"{role}.txt") if isinstance(other, str | bytes) else other
        for role, other in companions.items()
    }
    return read_dataset(upload(content, name), **files, reading=Reading(**options))


def table(header, row):
    """`row(number, text, tags)` writes one line for each of the six documents."""
    rows = [
        row(at + 1, text, tags) for at, (text, tags) in enumerate(zip(TEXTS, TAGS, strict=True))
    ]
    return "\n".join([header] * (header is not None) + rows) + "\n"


CLEAN = table("id,text,labels", lambda n, text, tags: f'{n},"{text}",{";".join(tags)}')


def texts_of(dataset):
    return dataset.documents.texts.to_pylist()


def tags_of(dataset):
    return [sorted(tags) for tags in label_lists(dataset.labels, dataset.label_names)]


def features_of(dataset):
    return dataset.documents.features.toarray()


def assert_features(dataset, expected):
    np.testing.assert_array_equal(features_of(dataset), np.array(expected, np.float32))
