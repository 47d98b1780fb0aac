"""One control for each guess that the reader made."""

from typing import Any, get_args

import streamlit as st

from mlc_core.data.correcting import options_that_apply
from mlc_core.data.dataset import Dataset
from mlc_core.data.reading import ROLES as COLUMN_ROLES
from mlc_core.data.reading import FileFormat, Question, Reading
from mlc_core.data.summary import FORMAT_NAMES, labels_per_row
from mlc_core.data.wording import counted
from pages.ui.data_session import for_the_page, uploads
from pages.ui.text import plain

_CHOICES: dict[str, dict[Any, str]] = {
    "file_format": {kind: FORMAT_NAMES[kind] for kind in get_args(FileFormat)},
    "encoding": {
        name: name for name in ("utf-8", "cp1252", "utf-16", "cp1250", "cp1251", "gb18030", "cp932")
    },
    "separator": {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar", "space": "Space"}
    | {"none": "None: one column"},
    "decimal_mark": {"point": "Point: 1.5", "comma": "Comma: 1,5"},
    "label_layout": {"names": "Cells hold label names", "ticks": "A column for each label"},
    "label_separator": {";": "Semicolon", ",": "Comma", "|": "Bar", "space": "Space"}
    | {"none": "None: one label a cell"},
    "merge_rows": {False: "No: each row is a document", True: "Yes: join a document's rows"},
    "date_order": {"day-first": "Day first", "month-first": "Month first"},
    "blank_labels": {
        "none": "No label applies",
        "untagged": "Not tagged yet",
        "tail": "Only those at the end are not tagged yet",
    },
}
_TYPED = "encoding", "separator", "label_separator"
_MOST_CHIPS = 150


def show_refusal() -> None:
    """The sentence, and the control that answers it."""
    session = uploads()
    if session.refusal is None:
        return
    is_question = isinstance(session.refusal, Question)
    (st.warning if is_question else st.error)(plain(for_the_page(session.refusal)))
    asked = session.refusal.option if isinstance(session.refusal, Question) else None
    reading = session.known.but(**session.corrections)
    if asked:
        control(asked, reading)
    corrections_panel(reading, without=asked)


def ask_about_blanks(dataset: Dataset) -> None:
    reading = dataset.reading
    blanks = int(((labels_per_row(dataset) == 0) & dataset.in_training_file).sum())
    if blanks and reading.file_format != "arff":
        choices = _CHOICES["blank_labels"]
        st.radio(
            f"What does a blank mean, in the {counted(blanks, 'row')} without labels?",
            choices,
            list(choices).index(reading.blank_labels),
            choices.__getitem__,
            horizontal=True,
            help="Rows that are not tagged yet get predictions, but are not trained on or scored.",
            **_wiring("blank_labels"),
        )


def corrections_panel(reading: Reading, without: str | None = None) -> None:
    options = [option for option in options_that_apply(reading) if option != without]
    session = uploads()
    with st.expander("Correct how the file is read", key="corrections"):
        for start in range(0, len(options), 4):
            for column, option in zip(st.columns(4), options[start : start + 4], strict=False):
                with column:
                    control(option, reading)
        if session.corrections:
            st.button("Go back to the guesses", on_click=session.start_again)


def control(option: str, reading: Reading) -> None:
    field, value = Reading.model_fields[option], getattr(reading, option)
    title, common = field.title or option, {"help": field.description, **_wiring(option)}
    if option in COLUMN_ROLES:
        chosen = [name for name in value or () if name in reading.columns]
        if len(chosen) > _MOST_CHIPS:
            st.text_input(title, f"{len(chosen):,} columns", disabled=True, key=common["key"])
        else:
            st.multiselect(title, reading.columns, chosen, placeholder="None", **common)
    elif option in ("header_row", "label_count"):
        lowest = 0 if option == "header_row" else None
        st.number_input(title, lowest, value=value, step=1, **common)
    else:
        choices = _choices(option, reading)
        choices |= {value: str(value)} if value is not None and value not in choices else {}
        unset = "" if option in ("date_column", "group_column") else None
        current = unset if value is None else value
        st.selectbox(
            title,
            choices,
            list(choices).index(current) if current in choices else None,
            lambda choice: choices.get(choice, choice),
            accept_new_options=option in _TYPED,
            **common,
        )


def _choices(option: str, reading: Reading) -> dict[Any, str]:
    if option in _CHOICES:
        return dict(_CHOICES[option])
    if option in ("date_column", "group_column"):
        return {"": "No"} | {name: f"By {name}" for name in reading.columns}
    return {
        name: name for name in (reading.sheets if option == "sheet" else reading.archive_members)
    }


def _wiring(option: str) -> dict[str, Any]:
    session = uploads()
    key, file = f"correct_{option}_{session.attempt}", session.files.get("source")

    def correct() -> None:
        # While a file is being replaced, the browser sends the old controls' values once more.
        if session.files.get("source") is file:
            session.correct(option, st.session_state[key])

    return {"key": key, "on_change": correct}
