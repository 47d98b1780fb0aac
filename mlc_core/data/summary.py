"""What a data set holds, for `mlc inspect` and the Data page."""

from typing import Any

import numpy as np

from mlc_core.data.dataset import Dataset, label_lists
from mlc_core.data.reading import OPTIONS, Reading
from mlc_core.data.wording import counted, listed, printable, quoted

FORMAT_NAMES = {
    "csv": "CSV or TSV",
    "excel": "Excel workbook",
    "parquet": "Parquet",
    "json": "JSON or JSON Lines",
    "arff": "ARFF (Mulan, MEKA)",
    "libsvm": "LIBSVM",
    "fasttext": "fastText",
    "siam": "SIAM 2007 (id~text)",
    "lines": "One text a line",
}

_MOST_LABELS, _MOST_FEATURES = 20, 12


def label_counts(dataset: Dataset) -> np.ndarray:
    return np.bincount(dataset.labels.indices, minlength=len(dataset.label_names))


def labels_per_row(dataset: Dataset) -> np.ndarray:
    return np.diff(dataset.labels.indptr)


def inspect_summary(dataset: Dataset) -> dict[str, Any]:
    texts, features = dataset.documents.texts, dataset.documents.features
    return {
        "rows": len(dataset),
        "features": None if features is None else features.shape[1],
        "unlabelled_rows": int((labels_per_row(dataset) == 0).sum()),
        "label_counts": dict(zip(dataset.label_names, label_counts(dataset).tolist(), strict=True)),
        "first_texts": None if texts is None else texts[:5].to_pylist(),
        "untagged_rows": int((~dataset.tagged).sum()),
        "test_rows": int(dataset.in_test_file.sum()),
        "reading": dataset.reading.model_dump(mode="json", include=set(OPTIONS), exclude_none=True),
        "notes": list(dataset.notes),
    }


def describe_reading(reading: Reading) -> dict[str, str]:
    """How the file was understood, as a phrase under each heading that applies."""
    details = [FORMAT_NAMES.get(reading.file_format or "", "")]
    if reading.sheet:
        details.append(f"sheet {quoted(reading.sheet)}")
    if reading.separator not in (None, "none"):
        details.append(f"columns parted by {quoted(reading.separator or '')}")
    if reading.header_row is not None:
        details.append(f"header in row {reading.header_row}" if reading.header_row else "no header")
    labels = listed(reading.label_columns or ()) or "a file of their own"
    if reading.label_layout == "ticks":
        labels = f"a column each: {labels}"
    elif reading.label_separator not in (None, "none") and reading.label_columns:
        labels += f", joined by {quoted(reading.label_separator or '')}"
    numbered = reading.feature_count and counted(reading.feature_count, "numbered feature")
    phrases = {
        "Format": ", ".join(filter(None, [*details, reading.encoding])),
        "Text": listed(reading.text_columns or ()),
        "Numbers": numbered or listed(reading.number_columns or ()),
        "Categories": listed(reading.category_columns or ()),
        "Labels": labels,
    }
    return {heading: phrase for heading, phrase in phrases.items() if phrase}


def inspect_text(dataset: Dataset) -> str:
    summary = inspect_summary(dataset)
    counts = sorted(summary["label_counts"].items(), key=lambda item: -item[1])
    sizes = [counted(len(dataset), "row"), counted(len(counts), "label")]
    if summary["features"] is not None:
        sizes.append(counted(summary["features"], "feature"))
    lines = [
        f"{dataset.name}: {', '.join(sizes)}; {summary['unlabelled_rows']:,} without labels",
        "",
    ]
    lines += [
        f"{head + ':':<12}{phrase}" for head, phrase in describe_reading(dataset.reading).items()
    ]
    lines += ["", "Rows for each label:"]
    lines += [f"{count:>10,}  {_printable(name)}" for name, count in counts[:_MOST_LABELS]]
    if len(counts) > _MOST_LABELS:
        lines.append(f"{'':>10}  and {len(counts) - _MOST_LABELS:,} more")
    if summary["first_texts"]:
        lines += ["", "First texts:", *(f"  {_printable(text)}" for text in summary["first_texts"])]
    if dataset.notes:
        lines += ["", "Notes:", *(f"  {_printable(note, 1000)}" for note in dataset.notes)]
    return "\n".join(lines)


def _printable(text: str, width: int = 96) -> str:
    """One line, without control codes for the terminal to obey."""
    line = printable(text[: width + 1])
    return line if len(line) <= width else line[: width - 1] + "…"


def preview_columns(dataset: Dataset, rows: np.ndarray) -> dict[str, list]:
    """Some rows as a model sees them. Rows are counted from 1 in each file."""
    part, columns = dataset.take(rows), dict[str, list]()
    file = np.select([dataset.in_training_file, dataset.in_test_file], [0, 1], 2)
    place = np.choose(file, [np.cumsum(file == at) for at in range(3)])
    columns["Row"] = place[rows].tolist()
    if file.any():
        columns["File"] = [("training", "test", "unlabelled")[at] for at in file[rows]]
    if part.documents.texts is not None:
        columns["Text"] = [text[:1000] for text in part.documents.texts.to_pylist()]
    sets = label_lists(part.labels, part.label_names)
    columns["Labels"] = [
        "; ".join(names) or ("(none)" if tagged else "(not tagged yet)")
        for names, tagged in zip(sets, part.tagged, strict=True)
    ]
    if (features := part.documents.features) is not None:
        used = np.bincount(features.indices, minlength=min(features.shape[1], _MOST_FEATURES))
        shown = np.sort(np.argsort(-used, kind="stable")[:_MOST_FEATURES])
        for at, values in zip(shown, features[:, shown].toarray().T, strict=True):
            name = part.documents.feature_name(at)
            columns[f"{name} " if name in columns else name] = [float(f"{v:.6g}") for v in values]
    return columns
