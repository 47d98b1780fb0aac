"""Public data sets, fetched on request from pinned addresses and kept in a cache."""

import csv
import json
import os
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from mlc_core.data.dataset import Dataset
from mlc_core.data.reading import Reading
from mlc_core.errors import WorkbenchError
from mlc_core.progress import SILENT, Progress

# The address of a copy with the same layout, for machines that cannot reach the originals.
MIRROR_VARIABLE = "MLC_DATA_MIRROR"


@dataclass(frozen=True)
class PublicSet:
    """Several `train` or `test` files are JSON lists, to be read as one."""

    title: str
    about: str
    credit: str
    train: tuple[str, ...]
    test: tuple[str, ...]
    labels: str | None = None


def _mulan(stem: str, title: str, about: str, makers: str) -> PublicSet:
    credit = f"{makers}; via Mulan (Tsoumakas et al.)"
    train, test = (f"{stem}-train.arff",), (f"{stem}-test.arff",)
    return PublicSet(title, about, credit, train, test, f"{stem}.xml")


_FOLDS = tuple(f"banking/original/fold{fold}.json" for fold in range(20))
PUBLIC_SETS = {
    "goemotions": PublicSet(
        "GoEmotions",
        "48,837 Reddit comments and 28 emotions. Holds profanity.",
        "Demszky et al. 2020, Google; Apache 2.0",
        ("goemotions/original/train.tsv",),
        ("goemotions/original/test.tsv",),
        "goemotions/original/labels.txt",
    ),
    "banking": PublicSet(
        "NLU++ banking",
        "2,071 short questions to a bank and 48 intents.",
        "Casanueva et al. 2022, PolyAI; CC BY 4.0",
        _FOLDS[:16],
        _FOLDS[16:],
    ),
    "tmc2007": _mulan(
        "tmc2007/tmc2007-500",
        "Aviation reports (tmc2007)",
        "28,596 safety reports as 500 word features, and 22 kinds of problem.",
        "NASA, SIAM 2007",
    ),
    "bibtex": _mulan(
        "bibtex/bibtex",
        "bibtex",
        "7,395 references as 1,836 word features, and 159 tags.",
        "BibSonomy's users",
    ),
    "emotions": _mulan(
        "emotions/emotions",
        "emotions",
        "593 pieces of music as 72 audio features, and 6 moods.",
        "Trohidis et al. 2008",
    ),
}


def fetch_public(key: str, cache: Path, progress: Progress = SILENT) -> Dataset:
    """A public set with its own test rows. Files that are in `cache` are not fetched again."""
    from mlc_core.data.read import Source, Upload, read_dataset

    chosen = PUBLIC_SETS[key]
    names = [*chosen.train, *chosen.test, *filter(None, [chosen.labels])]
    paths = {}
    for done, name in enumerate(names):
        progress.report(done / len(names))
        paths[name] = _fetch(name, cache, chosen.title)

    def source(parts: tuple[str, ...], name: str) -> Source:
        if len(parts) == 1:
            return paths[parts[0]]
        records = [record for part in parts for record in json.loads(paths[part].read_bytes())]
        return Upload(name, json.dumps(records).encode())

    dataset = read_dataset(
        source(chosen.train, "train.json"),
        test=source(chosen.test, "test.json"),
        labels=paths.get(chosen.labels or ""),
        reading=Reading(blank_labels="none"),
    )
    # With no format, the page does not offer to read the files another way.
    reading = dataset.reading.but(file_format=None)
    return replace(
        dataset, name=chosen.title, reading=reading, notes=(f"Credit: {chosen.credit}.",)
    )


def _fetch(name: str, cache: Path, title: str) -> Path:
    import pooch

    table = files("mlc_core.data").joinpath("public_files.csv").read_text(encoding="utf-8")
    pinned = next(row for row in csv.DictReader(table.splitlines()) if row["file"] == name)
    mirror, target = os.environ.get(MIRROR_VARIABLE), cache / name
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(
            f"{mirror.rstrip('/')}/{name}" if mirror else pinned["url"],
            f"sha256:{pinned['sha256']}",
            target.name,
            target.parent,
            downloader=pooch.HTTPDownloader(timeout=15),
        )
    except OSError as error:
        # Network errors have no error number, and those of the disk do.
        cause = (
            f"saved ({error.strerror})" if error.errno else "fetched: this machine seems offline"
        )
        if (response := getattr(error, "response", None)) is not None:
            cause = f"fetched: its server answered {response.status_code}"
        raise WorkbenchError(
            f"{title} could not be {cause}, so try again later or use the sample."
        ) from error
    except ValueError as error:
        raise WorkbenchError(
            f"The download of {title} does not match its checksum and was not kept, so try again."
        ) from error
    return target
