"""One person's data sets and runs on disk.

    data/ID/                 a data set, stored once for all its runs
    runs/ID/about.json       what was asked for; written when the run is queued
    runs/ID/train/           the trained run; present only once it is whole
    runs/ID/suspects/        the suspect labels, likewise
    runs/ID/KIND.*           the state and progress of the job that makes each (see jobs.py)
    runs/ID/note-NAME.json   small things that pages keep

Anything that fails raises WorkbenchError. Queue work with `mlc_core.runs.queue`.
"""

import hashlib
import importlib
import os
import re
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlc_core.data.dataset import Dataset, fingerprint
from mlc_core.errors import WorkbenchError
from mlc_core.models.settings import Settings
from mlc_core.runs import files
from mlc_core.runs.bundle import read_bundle, write_bundle
from mlc_core.runs.home import home_folder

if TYPE_CHECKING:
    from mlc_core.models.run import Run

DEFAULT_QUOTA_MB = 1000
REUSED_RUNS = 4
MAX_NAME_LENGTH = 120
# Kept free so that a job that fills the disk can still record why it stopped.
_SPARE_BYTES = 2**20
_ID = re.compile(r"[0-9a-f]{12,32}")


@dataclass(frozen=True)
class DataInfo:
    """`problem` says why the data set cannot be opened; the other fields are then blank."""

    id: str
    name: str = "Unreadable data set"
    rows: int = 0
    labels: int = 0
    content_id: str = ""
    created: float = 0.0
    problem: str | None = None


@dataclass(frozen=True)
class RunInfo:
    """What is known of a run without opening it. Figures are empty until it has `finished`.

    content_id: equal for runs on the same rows and labels.
    sweep: the tag given when it was queued, the same for all runs of one sweep.
    link: the id under which a read-only copy is published.
    problem: why it cannot be opened.
    """

    id: str
    name: str = "Unreadable run"
    data_id: str = ""
    data_name: str = ""
    content_id: str = ""
    settings: Settings = field(default_factory=Settings)
    created: float = 0.0
    sweep: str | None = None
    link: str | None = None
    finished: bool = False
    seconds: float | None = None
    validation: dict[str, float] = field(default_factory=dict)
    test: dict[str, float] = field(default_factory=dict)
    problem: str | None = None


@dataclass(frozen=True)
class Workspace:
    """`quota` (bytes) is set for the visitors of a served app; `read_only` for published runs."""

    folder: Path
    quota: int | None = None
    read_only: bool = False

    @classmethod
    def local(cls) -> Workspace:
        """The workspace of whoever runs the program."""
        return cls(home_folder() / "workspace")

    @classmethod
    def of_visitor(cls, token: str) -> Workspace:
        """The folder's name does not give the token away."""
        name = hashlib.sha256(token.encode()).hexdigest()[:32]
        megabytes = float(os.environ.get("MLC_QUOTA_MB", DEFAULT_QUOTA_MB))
        return cls(home_folder() / "visitors" / name, int(megabytes * 1e6))

    @classmethod
    def published(cls, link: str) -> Workspace:
        """A workspace that holds nothing but the run with the id `link`."""
        return cls(home_folder() / "published" / _checked_id(link, "run"), read_only=True)

    @classmethod
    def holding_published(cls, link: str) -> Workspace | None:
        return (
            cls.published(link)
            if _ID.fullmatch(link) and cls.published(link).has_run(link)
            else None
        )

    # Data sets

    def save_dataset(self, dataset: Dataset) -> str:
        """Its id. Saving the same data set again stores nothing more."""
        data_id = fingerprint(dataset)[:16]
        folder = self._data_folder(data_id)
        about = {
            "name": dataset.name,
            "rows": len(dataset),
            "labels": len(dataset.label_names),
            "content_id": dataset.content_id,
            "created": time.time(),
        }
        if folder.exists() and self._opens(data_id):
            files.write_record(folder / "about.json", about)
            return data_id
        self._make_room(0)
        files.discard(folder)
        files.make_folder(folder.parent)
        try:
            write_bundle(folder, dataset, about, self._make_room)
        except WorkbenchError:
            # Another tab may have saved the same data set meanwhile.
            if not folder.exists():
                raise
        return data_id

    def open_dataset(self, data_id: str) -> Dataset:
        """Memory-mapped, and the same object for as long as it stays cached."""
        info = self.data_info(data_id)
        if info.problem:
            raise WorkbenchError(info.problem)
        return _open_dataset(self._data_folder(data_id), info.content_id)

    def has_dataset(self, data_id: str) -> bool:
        return bool(_ID.fullmatch(data_id)) and self._data_folder(data_id).exists()

    def data_info(self, data_id: str) -> DataInfo:
        if not self.has_dataset(data_id):
            raise WorkbenchError("That data set is not in this workspace.")
        try:
            with files.refusing_damage("This data set"):
                path = self._data_folder(data_id) / "about.json"
                return DataInfo(data_id, **files.read_record(path, "This data set"))
        except WorkbenchError as error:
            return DataInfo(data_id, problem=str(error))

    def datasets(self) -> list[DataInfo]:
        """Newest first."""
        return self._listed("data", self.data_info)

    def delete_dataset(self, data_id: str) -> None:
        """Its runs go with it."""
        self.refuse_if_read_only()
        for run in self.runs():
            if run.data_id == data_id:
                self.delete_run(run.id)
        forget_opened()
        files.discard(self._data_folder(data_id))

    # Runs

    def new_run(
        self, data_id: str, settings: Settings, *, name: str | None = None, sweep: str | None = None
    ) -> str:
        """Record a run that is yet to be trained, and return its id."""
        self._make_room(0)
        data = self.data_info(data_id)
        if data.problem:
            raise WorkbenchError(data.problem)
        about = {
            "name": _checked_name(name or self._next_name(settings.method)),
            "data_id": data_id,
            "data_name": data.name,
            "content_id": data.content_id,
            "settings": settings.model_dump(mode="json"),
            "created": time.time(),
            "sweep": sweep,
        }
        run_id = secrets.token_hex(6)
        files.make_folder(self.folder / "runs")
        with files.atomic(self.run_folder(run_id)) as partial:
            partial.mkdir()
            files.write_record(partial / "about.json", about)
        return run_id

    def finish_run(self, run_id: str, run: Run) -> None:
        """Store the trained run of `new_run`."""
        about = {
            "seconds": run.seconds,
            "validation": run.figures("validation"),
            "test": run.figures("test") if len(run.split.test) else {},
        }
        write_bundle(self.run_folder(run_id) / "train", run.without_data(), about, self._make_room)

    def save_run(self, run: Run, *, name: str | None = None) -> str:
        """Store a run that was trained elsewhere, with its data set, and return its id."""
        run_id = self.new_run(self.save_dataset(run.dataset), run.settings, name=name)
        try:
            self.finish_run(run_id, run)
        except BaseException:
            self.delete_run(run_id)
            raise
        return run_id

    def open_run(self, run_id: str) -> Run:
        """Memory-mapped, and the same object for as long as it stays cached."""
        info = self.run_info(run_id)
        if info.problem or not info.finished:
            raise WorkbenchError(info.problem or "This run has not finished training.")
        return _open_run(self.run_folder(run_id) / "train", self.open_dataset(info.data_id))

    def has_run(self, run_id: str) -> bool:
        return bool(_ID.fullmatch(run_id)) and self.run_folder(run_id).exists()

    def run_info(self, run_id: str) -> RunInfo:
        if not self.has_run(run_id):
            raise WorkbenchError("That run is not in this workspace; it may have been deleted.")
        folder = self.run_folder(run_id)
        info = RunInfo(run_id)
        try:
            with files.refusing_damage("This run"):
                about = files.read_record(folder / "about.json", "This run")
                about["settings"] = Settings(**about["settings"])
                info = RunInfo(run_id, **about)
                if not (folder / "train").exists():
                    return info
                results = files.read_record(folder / "train" / "about.json", "This run")
                return replace(info, finished=True, **results)
        except WorkbenchError as error:
            return replace(info, problem=str(error))

    def runs(self) -> list[RunInfo]:
        """Newest first, with unfinished and unreadable ones."""
        return self._listed("runs", self.run_info)

    def reusable_runs(self, content_id: str) -> list[Run]:
        """The latest few runs on the same rows, for `train(reuse=...)`."""
        found: list[Run] = []
        for info in self.runs():
            if info.finished and info.content_id == content_id and len(found) < REUSED_RUNS:
                with suppress(WorkbenchError):
                    found.append(self.open_run(info.id))
        return found

    def rename_run(self, run_id: str, name: str) -> None:
        self._amend(run_id, name=_checked_name(name))

    def delete_run(self, run_id: str) -> None:
        """This also stops its jobs and withdraws its published copy."""
        self.refuse_if_read_only()
        if self.has_run(run_id):
            forget_opened()
            if link := self.run_info(run_id).link:
                files.discard(Workspace.published(link).folder)
            files.discard(self.run_folder(run_id))

    def run_folder(self, run_id: str) -> Path:
        return self.folder / "runs" / _checked_id(run_id, "run")

    # What is kept beside a run

    def save_suspects(self, run_id: str, suspects: Any) -> None:
        write_bundle(self.run_folder(run_id) / "suspects", suspects, {}, self._make_room)

    def open_suspects(self, run_id: str) -> Any:
        """What `find_suspects` returned for this run, or None until its job has finished."""
        folder = self.run_folder(run_id) / "suspects"
        return _open_suspects(folder) if folder.exists() else None

    def save_note(self, run_id: str, name: str, value: Any) -> None:
        """Keep a small JSON value beside a run, under a name such as "verdicts"."""
        self._make_room(0)
        files.write_record(self._note_path(run_id, name), {"value": value})

    def note(self, run_id: str, name: str, default: Any = None) -> Any:
        path = self._note_path(run_id, name)
        return files.read_record(path, f"The {name} file")["value"] if path.exists() else default

    # Sharing

    def publish(self, run_id: str) -> str:
        """Put a copy of the run and its data set where anyone with the returned id can read it."""
        self.refuse_if_read_only()
        info = self.run_info(run_id)
        link = info.link or secrets.token_hex(16)
        public = Workspace.published(link)
        if not public.has_run(link):
            self._make_room(self.run_bytes(run_id) + self.data_bytes(info.data_id))
            # Recorded first, so that no copy is ever public without its owner seeing it.
            self._amend(run_id, link=link)
            try:
                replace(public, read_only=False)._copy(self, run_id, link)
            except WorkbenchError:
                self.unpublish(run_id)
                raise
        return link

    def unpublish(self, run_id: str) -> None:
        self.refuse_if_read_only()
        if link := self.run_info(run_id).link:
            forget_opened()
            files.discard(Workspace.published(link).folder)
            self._amend(run_id, link=None)

    def copy_run(self, source: Workspace, run_id: str) -> str:
        """Copy another workspace's run, with its data set, and return the copy's id."""
        return self._copy(source, run_id, secrets.token_hex(6))

    def _copy(self, source: Workspace, run_id: str, new_id: str) -> str:
        run = source.open_run(run_id)
        original = source.run_folder(run_id)
        self._make_room(files.folder_bytes(original))
        about = files.read_record(original / "about.json", "This run")
        data_id = self.save_dataset(run.dataset)
        about |= {"data_id": data_id, "created": time.time(), "sweep": None, "link": None}
        files.make_folder(self.folder / "runs")
        with files.atomic(self.run_folder(new_id)) as partial:
            partial.mkdir()
            files.write_record(partial / "about.json", about)
            for part in ("train", "suspects"):
                if (original / part).exists():
                    shutil.copytree(original / part, partial / part)
        return new_id

    # Disk space

    def bytes_used(self) -> int:
        """With the copies that it has published."""
        public = [Workspace.published(run.link).folder for run in self.runs() if run.link]
        return sum(map(files.folder_bytes, [self.folder, *public]))

    def run_bytes(self, run_id: str) -> int:
        return files.folder_bytes(self.run_folder(run_id))

    def data_bytes(self, data_id: str) -> int:
        return files.folder_bytes(self._data_folder(data_id))

    def _make_room(self, size: int) -> None:
        self.refuse_if_read_only()
        if self.quota is not None and self.bytes_used() + size > self.quota:
            raise files.DiskError(
                f"This would take your workspace past its {self.quota / 1e6:,.0f} MB; "
                "delete a run or a data set on the Home page first."
            )
        files.make_folder(self.folder)
        if shutil.disk_usage(self.folder).free < size + _SPARE_BYTES:
            raise files.DiskError(files.DISK_FULL)

    def refuse_if_read_only(self) -> None:
        if self.read_only:
            raise WorkbenchError("This published run is read-only; copy it to your workspace.")

    def refuse_unlisted_encoder(self, settings: Settings) -> None:
        """A visitor may name no folder on the server, and no model but the listed ones."""
        if self.quota is None or not settings.features.embeddings:
            return
        from mlc_core.features.embeddings import MODELS

        if settings.features.embeddings not in MODELS.values():
            raise WorkbenchError(
                f"On this server, sentence embeddings must be {' or '.join(MODELS.values())}."
            )

    def _data_folder(self, data_id: str) -> Path:
        return self.folder / "data" / _checked_id(data_id, "data set")

    def _note_path(self, run_id: str, name: str) -> Path:
        if not name.isidentifier():
            raise WorkbenchError("A note's name must be one word.")
        return self.run_folder(run_id) / f"note-{name}.json"

    def _opens(self, data_id: str) -> bool:
        try:
            self.open_dataset(data_id)
        except WorkbenchError:
            return False
        return True

    def _amend(self, run_id: str, **changes: Any) -> None:
        self.refuse_if_read_only()
        path = self.run_folder(self.run_info(run_id).id) / "about.json"
        files.write_record(path, files.read_record(path, "This run") | changes)

    def _next_name(self, method: str) -> str:
        numbers = [re.fullmatch(r"\w+ (\d{1,9})", run.name) for run in self.runs()]
        return f"{method} {max((int(match[1]) for match in numbers if match), default=0) + 1}"

    def _listed(self, kind: str, describe: Any) -> list[Any]:
        found = []
        for path in (self.folder / kind).glob("[0-9a-f]*"):
            # Another tab may delete it while the list is made.
            with suppress(WorkbenchError):
                found.append(describe(path.name))
        return sorted(found, key=lambda info: info.created, reverse=True)


def _checked_id(text: str, kind: str) -> str:
    if not _ID.fullmatch(text):
        raise WorkbenchError(f"That {kind} is not in this workspace.")
    return text


def _checked_name(name: str) -> str:
    if not name.strip():
        raise WorkbenchError("A run needs a name.")
    return " ".join(name.split())[:MAX_NAME_LENGTH]


@lru_cache(maxsize=12)
def _open_dataset(folder: Path, content_id: str) -> Dataset:
    dataset = read_bundle(folder, "This data set")
    # Spares hashing every document again.
    vars(dataset)["content_id"] = content_id
    return dataset


@lru_cache(maxsize=12)
def _open_run(folder: Path, dataset: Dataset) -> Run:
    importlib.import_module("mlc_core.models.pipeline")  # Registers the stored classes.
    return replace(read_bundle(folder, "This run"), dataset=dataset)


@lru_cache(maxsize=4)
def _open_suspects(folder: Path) -> Any:
    importlib.import_module("mlc_core.evaluation.suspects")
    return read_bundle(folder, "The list of suspect labels")


def forget_opened() -> None:
    """Drop what is cached; a mapped file holds its disk space, and on Windows cannot go."""
    for cached in (_open_dataset, _open_run, _open_suspects):
        cached.cache_clear()
