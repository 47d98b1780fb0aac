"""The Predict page's model and documents. Uploads are kept while the visitor is on other pages."""

import io
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import PurePath

import streamlit as st

from mlc_core.data.dataset import Dataset
from mlc_core.data.read import read_like
from mlc_core.data.sample import SAMPLE_NAME, sample_dataset
from mlc_core.data.sources import Upload
from mlc_core.data.wording import counted, listed
from mlc_core.errors import WorkbenchError
from mlc_core.evaluation.wording import describe_point
from mlc_core.models.model import Model
from mlc_core.models.run import Run
from mlc_core.runs import model_file, report, review
from mlc_core.runs.reproduce import MODEL_FILE
from pages.ui import shell, state
from pages.ui.data_session import for_the_page
from pages.ui.text import plain

_RUN, _MODEL_FILE = "This run", "A model file"
_UNTAGGED, _FILE, _TYPED = "My untagged rows", "A file", "Typed text"


@dataclass(frozen=True)
class ChosenModel:
    """`key` changes whenever the model does. `run` is None for an uploaded model."""

    key: Hashable
    model: Model
    run: Run | None = None


@dataclass(frozen=True)
class ChosenDocuments:
    key: Hashable
    dataset: Dataset
    only_untagged: bool = False

    @property
    def stem(self) -> str:
        return PurePath(self.dataset.name).stem


def latest[T](slot: str, key: Hashable, compute: Callable[[], T]) -> T:
    """This visitor's last result in `slot`, computed again only when `key` changes."""
    name = f"_predict-{slot}"
    if name not in st.session_state or st.session_state[name][0] != key:
        st.session_state.pop(name, None)
        st.session_state[name] = key, compute()
    return st.session_state[name][1]


def choose_model() -> ChosenModel | None:
    st.subheader("Model", anchor=False)
    if state.current_run_id():
        from_run = _choice("Model", [_RUN, _MODEL_FILE]) == _RUN
        return _model_of_run(shell.require_run()) if from_run else _uploaded_model()
    chosen = _uploaded_model()
    if "_predict-upload-model" not in st.session_state:
        st.info("There is no model yet. Upload a model file, or train one.")
        if state.current_data_id():
            shell.link("Train", "Train a model")
        else:
            shell.link("Data", "Load a file")
            shell.link("Home", "Try the sample")
    return chosen


def _model_of_run(run: Run) -> ChosenModel:
    point, info = state.current_point(run), state.current_run_info()
    name = info.name if info else "Run"
    key = state.current_run_id(), point.model_dump_json()
    model = latest("model", key, lambda: run.model(point))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(name, 60)}**  \n{plain(describe_point(point))}", width="stretch")
        shell.link("Curves", "Tune it")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download the model",
            lambda: model_file.model_bytes(model),
            MODEL_FILE,
            "application/octet-stream",
            icon=":material/download:",
            on_click="ignore",
        )
        st.download_button(
            "Download a report",
            lambda: report.report_html(run, point, name),
            "report.html",
            "text/html",
            icon=":material/download:",
            help="One HTML file that opens offline: data, settings, figures, curves and errors.",
            on_click="ignore",
        )
    st.caption(f"{model_file.CONTENTS_NOTICE} {report.CONTENTS_NOTICE}")
    return ChosenModel(key, model, run)


def _uploaded_model() -> ChosenModel | None:
    about = "A file from this page or from `mlc train --out`. It is data only, and cannot run code."
    if not (kept := _kept_upload("model", "Model file", about)):
        return None
    key, upload = kept
    model = latest("model", key, lambda: state.open_model(io.BytesIO(upload.data)))
    labels = counted(len(model.label_names), "label")
    st.markdown(plain(f"It gives {labels}. {describe_point(model.point)}"))
    if encoder := review.encoder_of(model):
        allowed = st.checkbox(
            f"Load the sentence encoder {plain(encoder, 120)}, which this model needs, and "
            "download it if it is not here yet",
            key=f"predict-encoder-{key}",
            persist_state="session",
        )
        if not allowed:
            return None
    return ChosenModel(key, model)


def choose_documents(chosen: ChosenModel | None) -> ChosenDocuments | None:
    st.subheader("Documents", anchor=False)
    if chosen is None:
        st.caption("Once there is a model, add the documents to label here.")
        return None
    run = chosen.run
    untagged = int((~run.dataset.tagged).sum()) if run else 0
    sources = (
        [_UNTAGGED] * bool(untagged) + [_FILE] + [_TYPED] * review.reads_only_text(chosen.model)
    )
    source = _choice("Documents", sources) if len(sources) > 1 else _FILE
    if source == _UNTAGGED and run:
        st.markdown(f"{plain(run.dataset.name, 80)} has {counted(untagged, 'row')} not tagged yet.")
        st.caption(
            "The download is your whole table. Its column `filled_labels` has your labels where "
            "you gave any, and the model's elsewhere."
        )
        dataset = latest("documents", state.current_run_id(), lambda: review.to_fill(run.dataset))
        return ChosenDocuments(_UNTAGGED, dataset, only_untagged=True)
    if source == _TYPED:
        return _typed_documents(is_sample=run is not None and run.dataset.name == SAMPLE_NAME)
    return _uploaded_documents(chosen)


def _typed_documents(is_sample: bool) -> ChosenDocuments | None:
    # Whoever tries the sample has no such messages of their own.
    examples = sample_dataset(6, seed=1).columns["message"].to_pylist() if is_sample else []
    text = st.text_area(
        "One document a line" + " (these are synthetic)" * is_sample,
        "\n".join(examples),
        height=120,
        key=f"predict-typed-{is_sample}",
        persist_state="session",
    )
    # Pressing it takes the focus from the box, which is what sends the text.
    st.button("Label them")
    return ChosenDocuments(text, review.typed_documents(text)) if text.strip() else None


def _uploaded_documents(chosen: ChosenModel) -> ChosenDocuments | None:
    reading, names = chosen.model.reading, chosen.model.label_names
    about = "Any format that the Data page reads. It needs no labels, and its columns are kept."
    if not (kept := _kept_upload("documents", "File to label", about)):
        roles = reading.text_columns, reading.number_columns, reading.category_columns
        if columns := [name for role in roles for name in role or ()]:
            st.caption(
                plain(f"The model reads the column{'s' * (len(columns) > 1)} {listed(columns)}.")
            )
        return None
    key, upload = kept
    lined_up = key, reading.model_dump_json(), names
    try:
        dataset = latest("documents", lined_up, lambda: read_like(upload, reading, names))
    except WorkbenchError as refusal:
        raise WorkbenchError(for_the_page(refusal)) from None
    for note in dataset.notes:
        st.caption(plain(for_the_page(note)))
    untagged = int((~dataset.tagged).sum())
    only_untagged = 0 < untagged < len(dataset) and st.toggle(
        f"Only fill in the {counted(untagged, 'row')} not tagged yet", key="predict-fill"
    )
    return ChosenDocuments(key, dataset, only_untagged)


def _choice(label: str, options: list[str]) -> str:
    key = f"predict-{label}-{options}"
    return st.radio(
        label,
        options,
        horizontal=True,
        label_visibility="collapsed",
        key=key,
        persist_state="session",
    )


def _kept_upload(role: str, label: str, about: str) -> tuple[str, Upload] | None:
    """An id and the file. A page switch empties the box, so the file is kept beside it."""
    box, kept = f"predict-{role}", f"_predict-upload-{role}"

    def keep() -> None:
        st.session_state.pop(kept, None)
        if file := st.session_state.get(box):
            st.session_state[kept] = file.file_id, Upload(file.name, file.getvalue())

    in_the_box = st.file_uploader(label, help=about, key=box, on_change=keep)
    if kept in st.session_state and not in_the_box:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"Using **{plain(st.session_state[kept][1].name, 80)}**.")
            st.button("Remove", type="tertiary", key=f"{box}-remove", on_click=keep)
    return st.session_state.get(kept)
