"""`mlc inspect`"""

import argparse

from mlc_core.cli.output import print_json, printable
from mlc_core.cli.reading import read_training_files
from mlc_core.data.reading import OPTIONS, flag
from mlc_core.data.summary import inspect_summary
from mlc_core.data.wording import counted, listed, quoted

_LISTED_LABELS = 20


def run(arguments: argparse.Namespace) -> None:
    dataset = read_training_files(arguments)
    summary = inspect_summary(dataset)
    if arguments.json:
        print_json(summary)
        return
    counts = sorted(summary["label_counts"].items(), key=lambda item: -item[1])
    sizes = [counted(summary["rows"], "row"), counted(len(counts), "label")]
    if summary["features"] is not None:
        sizes.append(counted(summary["features"], "feature"))
    lines = [f"{dataset.name}: {', '.join(sizes)}, {summary['unlabelled_rows']:,} without labels"]

    lines += ["", "Read as"]
    for option in OPTIONS:
        if (value := getattr(dataset.reading, option)) not in (None, ()):
            lines.append(f"  {flag(option):<20}{listed(value) if type(value) is tuple else value}")
    lines += ["", "Labels", *(f"  {rows:>9,}  {name}" for name, rows in counts[:_LISTED_LABELS])]
    if len(counts) > _LISTED_LABELS:
        lines.append(f"  and {len(counts) - _LISTED_LABELS:,} more; --json lists them all")
    if summary["first_texts"]:
        lines += ["", "First documents", *(f"  {quoted(text)}" for text in summary["first_texts"])]
    print("\n".join(map(printable, lines)))
