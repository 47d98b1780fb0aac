"""The uploads and corrections of this browser tab, and reading them."""

import re
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mlc_core.data.read import Upload, read_dataset
from mlc_core.data.reading import OPTIONS, Question, Reading, flag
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
COLUMN_ROLES = "label_columns", "text_columns", "number_columns", "category_columns"
FILE_OPTIONS = "archive_member", "file_format", "sheet", "encoding", "separator", "header_row"


@dataclass
class Uploads:
    """data_id: what the files last gave. known: what the last attempt learnt of them.

    attempt: counts readings, so that each gets fresh controls.
    undo: for each mended data set, the one that it came from.
    """

    files: dict[str, Upload] = field(default_factory=dict)
    corrections: dict[str, Any] = field(default_factory=dict)
    stale: bool = False
    attempt: int = 0
    data_id: str | None = None
    known: Reading = field(default_factory=Reading)
    refusal: WorkbenchError | None = None
    undo: dict[str, str] = field(default_factory=dict)

    def gave(self, data_id: str | None) -> bool:
        while data_id in self.undo and data_id != self.data_id:
            data_id = self.undo[data_id]
        return data_id is not None and data_id == self.data_id

    def correct(self, option: str, value: Any) -> None:
        """Set one option, and take back the corrections that it would contradict."""
        if option in FILE_OPTIONS:
            earlier = FILE_OPTIONS[: FILE_OPTIONS.index(option)]
            self.corrections = {k: v for k, v in self.corrections.items() if k in earlier}
        if option in ("label_columns", "label_count"):
            for other in ("label_columns", "label_count", "label_layout", "label_separator"):
                self.corrections.pop(other, None)
        if option in COLUMN_ROLES:
            for role in set(COLUMN_ROLES) & set(self.corrections):
                self.corrections[role] = [n for n in self.corrections[role] if n not in value]
        self.corrections[option] = value
        self.stale = True

    def start_again(self) -> None:
        self.corrections, self.stale = {}, True


def uploads() -> Uploads:
    return st.session_state.setdefault("_uploads", Uploads())


def read_if_stale() -> None:
    """On a refusal, the data that was loaded before stays."""
    session = uploads()
    if not (session.stale and "source" in session.files):
        return
    try:
        with st.spinner("Reading…"):
            dataset = read_dataset(**session.files, reading=Reading(**session.corrections))
            data_id = state.set_dataset(dataset)
    except WorkbenchError as refusal:
        session.refusal = refusal
        if isinstance(refusal, Question) and refusal.reading != Reading():
            session.known = refusal.reading
    else:
        _forget(session.data_id if session.data_id != data_id else None)
        session.data_id, session.known, session.refusal = data_id, dataset.reading, None
    session.stale, session.attempt = False, session.attempt + 1
    st.rerun()


def _forget(data_id: str | None) -> None:
    """An earlier reading of the same files is clutter, unless something was trained on it."""
    workspace = state.workspace()
    if data_id and all(run.data_id != data_id for run in workspace.runs()):
        workspace.delete_dataset(data_id)


def for_the_page(sentence: object) -> str:
    """With the controls' names in place of the command line's options."""
    titles = {flag(option): Reading.model_fields[option].title for option in OPTIONS}
    titles |= {flag(role): title for role, title in ROLES.items()}
    text = re.sub(r" \(see --[\w-]+\)", "", str(sentence))
    return re.sub(r"--[\w-]+", lambda m: f"“{titles[m[0]]}”" if m[0] in titles else m[0], text)
