"""Run benchmark sections and print each as a Markdown table."""

import argparse
import os
import sys
from importlib import import_module

SECTIONS = {
    "training": "each method against the baselines, by command line and from Python",
    "retraining": "a changed λ or an added member, predicting, and one core against two",
    "accuracy": "auto against both papers' presets on the Mulan sets",
    "embeddings": "auto with sentence embeddings (downloads a model)",
    "directions": "untagged rows and further layers in the dictionary method",
    "scale": "synthetic sets of competition size, up to a million texts",
    "startup": "the command line's help, the home page and the sample, cold and warm",
    "browser": "moves of p and λ, and the opening of every page",
    "lessons": "a move of each lesson's control",
    "readers": "reading large files against pandas, scikit-learn and liac-arff",
    "suspects": "planted label errors among the first suspects",
}
# These hold OpenBLAS to an older processor's kernels, and are read when it loads.
BLAS_LIMITS = "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"


def main() -> None:
    listing = "\n".join(f"  {name:12}{about}" for name, about in SECTIONS.items())
    parser = argparse.ArgumentParser(
        "python -m benchmarks", epilog=listing, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="by default all")
    sections = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}")
    for name in BLAS_LIMITS:
        os.environ.pop(name, None)
    for section in sections:
        print(f"\n## {section}: {SECTIONS[section]}")
        columns = None
        for row in import_module(f"benchmarks.{section}").measure():
            if columns != list(row):
                columns = list(row)
                print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
            cells = (f"{v:.2f}" if isinstance(v, float) else str(v) for v in row.values())
            print("| " + " | ".join(cells) + " |")
            sys.stdout.flush()


main()
