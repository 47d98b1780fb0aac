"""Where data comes from: an upload, the sample, a public set, or the store."""

import streamlit as st

from mlc_core.data.dataset import Dataset
from mlc_core.data.public import PUBLIC_SETS, fetch_public
from mlc_core.data.read import Upload
from mlc_core.data.reading import Reading, flag
from mlc_core.data.sample import sample_dataset
from mlc_core.progress import Event, Progress
from mlc_core.runs.home import home_folder
from pages.ui import shell, state
from pages.ui.data_session import ROLES, uploads

_HELP = {
    "source": "CSV, TSV, Excel, Parquet, JSON, ARFF, LIBSVM or fastText; zipped or not.",
    "test": "Kept for the final check. Without one, a fifth is held out.",
    "labels": "Where labels are in a file of their own, or a Mulan XML file lists them.",
    "test_labels": "The same, for the test file.",
    "label_names": "Names for numbered labels, one a line.",
    "unlabelled": "More documents without labels, from which features can be learnt.",
}


def choose_source() -> None:
    upload, sample, public, stored = st.tabs(["Upload", "Sample", "Public sets", "Loaded before"])
    with upload:
        _upload()
    with sample:
        st.markdown(
            "3,000 synthetic messages to a shop's help desk, with 15 labels. Works offline."
        )
        if st.button("Load the sample"):
            with shell.refusals():
                _use(sample_dataset())
    with public:
        _public_sets()
    with stored:
        _stored()


def _use(dataset: Dataset) -> None:
    state.set_dataset(dataset)
    uploads().refusal = None
    st.rerun()


def _upload() -> None:
    first, second = st.columns(2)
    with first:
        _uploader("source")
        st.caption(_HELP["source"])
    with second:
        _uploader("test")
        st.caption("Optional. " + _HELP["test"])
    session = uploads()
    asked_for = any(flag(role) in str(session.refusal) for role in ("labels", "test_labels"))
    with st.expander("Labels in a file of their own, and other files", expanded=asked_for):
        for row in (("labels", "test_labels"), ("label_names", "unlabelled")):
            for column, role in zip(st.columns(2), row, strict=True):
                with column:
                    _uploader(role, _HELP[role])


def _uploader(role: str, help: str | None = None) -> None:
    key = f"upload_{role}"
    st.file_uploader(ROLES[role], key=key, help=help, on_change=_take_upload, args=(role,))


def _take_upload(changed: str) -> None:
    """A page switch empties the boxes, so the files are kept until the training file changes."""
    session = uploads()
    if changed == "source":
        session.corrections, session.data_id, session.known = {}, None, Reading()
    for role in ROLES if changed == "source" else [changed]:
        if file := st.session_state.get(f"upload_{role}"):
            session.files[role] = Upload(file.name, file.getvalue())
        else:
            session.files.pop(role, None)
    session.stale, session.refusal = True, None


def _public_sets() -> None:
    st.caption("Each is downloaded once, checked against its checksum and kept.")
    for key, public in PUBLIC_SETS.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            pressed = st.button(
                public.title, key=f"public_{key}", icon=":material/download:", width=240
            )
            st.markdown(f"{public.about} :gray[{public.credit}.]")
        if pressed:
            with shell.refusals():
                _use(_fetch(key))


def _fetch(key: str) -> Dataset:
    bar = st.progress(0.0, "Fetching…")

    def show(event: Event) -> None:
        bar.progress(event.fraction, "Fetching…")

    try:
        return fetch_public(key, home_folder() / "public", Progress(show))
    finally:
        bar.empty()


def _stored() -> None:
    known = {info.id: info for info in state.workspace().datasets() if not info.problem}
    if not known:
        st.markdown("Data that you load is kept, and listed here.")
        return
    current = state.current_data_id()
    key = f"stored_{current}"

    def choose() -> None:
        state.select_data(st.session_state[key])
        uploads().refusal = None

    names = {
        data_id: f"{place}. {info.name}: {info.rows:,} rows, {info.labels:,} labels"
        for place, (data_id, info) in enumerate(known.items(), 1)
    }
    index = list(known).index(current) if current in known else None
    st.selectbox("Data set, newest first", names, index, names.__getitem__, key, on_change=choose)
