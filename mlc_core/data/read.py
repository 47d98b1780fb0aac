"""Files to data sets."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mlc_core.data.dataset import Dataset, Documents, as_features, as_texts, label_matrix


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


def _read(path: Path):
    if path.suffix == ".csv":
        import pandas as pd

        frame = pd.read_csv(path, dtype=str, keep_default_na=False)
        return list(frame["text"]), [[x for x in c.split(";") if x] for c in frame["labels"]]
    if path.suffix == ".arff":
        import arff

        xml = next(path.parent.glob("*.xml")).read_text()
        names = set(re.findall(r'name="([^"]*)"', xml))
        loaded = arff.loads(path.read_text())
        columns = np.array([name for name, _ in loaded["attributes"]])
        values, is_label = np.array(loaded["data"], np.float32), np.isin(columns, list(names))
        return list(values[:, ~is_label]), [
            columns[is_label][r > 0].tolist() for r in values[:, is_label]
        ]
    lines = path.read_text().splitlines()
    pattern = re.compile(r"__label__(\S+)")
    return [pattern.sub("", x).strip() for x in lines], [pattern.findall(x) for x in lines]


def read_dataset(
    source,
    *,
    labels=None,
    test=None,
    test_labels=None,
    label_names=None,
    unlabelled=None,
    reading=None,
) -> Dataset:
    rows, sets = _read(Path(source))
    count = len(rows)
    if test:
        more, more_sets = _read(Path(test))
        rows, sets = rows + more, sets + more_sets
    names = sorted({name for tags in sets for name in tags})
    documents = (
        Documents(as_texts(rows))
        if isinstance(rows[0], str)
        else Documents(None, as_features(np.array(rows)))
    )
    dataset = Dataset.from_labels(Path(source).name, documents, label_matrix(sets, names), names)
    return replace(dataset, in_test_file=np.arange(len(rows)) >= count)
