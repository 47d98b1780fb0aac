"""The uploads and corrections of this browser tab, and reading them."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mlc_core.data.correcting import with_correction, with_titles
from mlc_core.data.dataset import Dataset
from mlc_core.data.health import check_health
from mlc_core.data.read import Upload, read_dataset
from mlc_core.data.reading import ROLES as COLUMN_ROLES
from mlc_core.data.reading import Question, Reading
from mlc_core.errors import WorkbenchError
from pages.ui import state

# Each file's name in `read_dataset`, and on the page.
ROLES = {
    "source": "Training file",
    "test": "Test file",
    "labels": "Labels file",
    "test_labels": "Test labels file",
    "label_names": "Label names file",
    "unlabelled": "Unlabelled documents",
}


@dataclass(frozen=True)
class Remedy:
    """source: the id of the data set that it was applied to. kind: that of its `Finding`."""

    source: str
    kind: str


@dataclass
class Uploads:
    """data_id: what the files last gave. known: what the last attempt learnt of them.

    attempt: counts readings, so that each gets fresh controls.
    mended: by data set, the remedy that made it.
    just_chosen: the columns that the correction about to be read names.
    """

    files: dict[str, Upload] = field(default_factory=dict)
    corrections: dict[str, Any] = field(default_factory=dict)
    stale: bool = False
    attempt: int = 0
    data_id: str | None = None
    known: Reading = field(default_factory=Reading)
    refusal: WorkbenchError | None = None
    mended: dict[str, Remedy] = field(default_factory=dict)
    just_chosen: set[str] = field(default_factory=set)

    def lineage(self, data_id: str | None) -> list[str]:
        """From what the files gave to `data_id`, a remedy at a time; empty for other data."""
        steps = [data_id] if data_id else []
        while steps and steps[0] != self.data_id and steps[0] in self.mended:
            steps.insert(0, self.mended[steps[0]].source)
        return steps if steps[:1] == [self.data_id] else []

    def gave(self, data_id: str | None) -> bool:
        return bool(self.lineage(data_id))

    def correct(self, option: str, value: Any) -> None:
        self.corrections, self.stale = with_correction(self.corrections, option, value), True
        self.just_chosen = set(value) if option in COLUMN_ROLES else set()

    def start_again(self) -> None:
        self.corrections, self.stale = {}, True

    def keep_mended(self, source: str, kind: str, dataset: Dataset) -> str:
        """Make the outcome of a remedy the current data set, and return its id."""
        data_id = state.set_dataset(dataset)
        self.mended[data_id] = Remedy(source, kind)
        return data_id


def uploads() -> Uploads:
    return st.session_state.setdefault("_uploads", Uploads())


def read_if_stale() -> None:
    """On a refusal, the data that was loaded before stays."""
    session = uploads()
    if not (session.stale and "source" in session.files):
        return
    earlier = session.lineage(state.current_data_id())
    try:
        with st.spinner("Reading…"):
            dataset = read_dataset(**session.files, reading=Reading(**session.corrections))
            data_id = state.set_dataset(dataset)
            _mend_again(dataset, data_id, [session.mended[step].kind for step in earlier[1:]])
    except WorkbenchError as refusal:
        session.refusal = refusal
        if isinstance(refusal, Question) and refusal.reading != Reading():
            session.known = refusal.reading
    else:
        outdated = {session.data_id, *earlier}
        session.data_id, session.known, session.refusal = data_id, dataset.reading, None
        for old in outdated.difference(session.lineage(state.current_data_id())):
            _forget(old)
    session.stale, session.attempt, session.just_chosen = False, session.attempt + 1, set()
    st.rerun()


def _mend_again(dataset: Dataset, data_id: str, kinds: list[str]) -> None:
    """The remedies that were chosen for the last reading, wherever this one needs them too."""
    session = uploads()
    for kind in kinds:
        for finding in check_health(dataset):
            if finding.kind == kind and finding.mend:
                mended = finding.mend()
                # To choose a column again takes back the remedy that left it out.
                if not session.just_chosen & (_in_use(dataset) - _in_use(mended)):
                    dataset, data_id = mended, session.keep_mended(data_id, kind, mended)


def _in_use(dataset: Dataset) -> set[str]:
    return set(dataset.reading.columns_of())


def _forget(data_id: str | None) -> None:
    """An earlier reading of the same files is clutter, unless something was trained on it."""
    workspace = state.workspace()
    if data_id and all(run.data_id != data_id for run in workspace.runs()):
        workspace.delete_dataset(data_id)


def for_the_page(sentence: object) -> str:
    return with_titles(str(sentence), ROLES)
