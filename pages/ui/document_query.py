"""The Documents page's state, which lives in the URL so that a link or a reload restores it."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import streamlit as st

from mlc_core.evaluation.documents import label_lines, previews
from mlc_core.models.run import Run
from pages.ui.curves_widgets import following

_LONGEST_NUMBER = 12


def put(**values: object) -> None:
    """None or "" takes a parameter out."""
    for name, value in values.items():
        if value is None or value == "":
            st.query_params.pop(name, None)
        else:
            st.query_params[name] = str(value)


def text(name: str) -> str:
    return st.query_params.get(name, "")


def choice(name: str, options: Collection[str]) -> str | None:
    return text(name) if text(name) in options else None


def number(name: str, below: int) -> int | None:
    value = text(name)
    sound = value.isdecimal() and len(value) <= _LONGEST_NUMBER and int(value) < below
    return int(value) if sound else None


def label(run: Run, name: str = "label") -> int | None:
    return run.label_names.index(text(name)) if choice(name, run.label_names) else None


def widget(name: str, value: Any, write: Callable[[Any], object] | None = None) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and writes to the parameter; paging starts anew."""
    return following(
        f"documents-{name}",
        value,
        lambda new: put(**{name: write(new) if write else new}, page=None),
    )


def label_box(run: Run, title: str, name: str = "label", **options: Any) -> None:
    st.selectbox(
        title,
        run.label_names,
        index=None,
        placeholder="Any label",
        **widget(name, choice(name, run.label_names)),
        **options,
    )


def current_page(count: int, size: int) -> slice:
    first = min(max(number("page", 10**_LONGEST_NUMBER) or 1, 1) - 1, max(count - 1, 0) // size)
    return slice(first * size, (first + 1) * size)


def pager(count: int, size: int) -> None:
    """Call it inside a row."""
    pages, page = -(-count // size), current_page(count, size).start // size + 1

    def turn(to: int) -> None:
        put(page=to)

    if pages > 1:
        st.pagination(pages, **following("documents-pager", page, turn))
    if pages > 7:
        st.number_input(
            "Page",
            1,
            pages,
            width=90,
            label_visibility="collapsed",
            **following("documents-page", page, turn),
        )


def open_row(row: int, words_for: str | None = None) -> None:
    put(row=int(row), words=words_for)


def clickable_table(
    columns: Mapping[str, Any], key: str, on_click: Callable[[int], None], **options: Any
) -> None:
    """A table that reports the position of a line when any of its cells is clicked."""
    # A new key for each click, or the table would keep its selection and ignore the same cell.
    clicks = st.session_state.setdefault("documents-clicks", 0)
    key = f"{key}-{clicks}"

    def clicked() -> None:
        if cells := st.session_state[key]["selection"]["cells"]:
            st.session_state["documents-clicks"] += 1
            on_click(cells[0][0])

    st.dataframe(
        dict(columns),
        hide_index=True,
        key=key,
        on_select=clicked,
        selection_mode="single-cell",
        height="content",
        **options,
    )


def documents_table(rows: np.ndarray, columns: Mapping[str, Any], key: str, **config: Any) -> None:
    """A click opens the document."""
    clickable_table(
        {"No.": rows + 1, **columns},
        key,
        lambda line: open_row(rows[line]),
        column_config={"No.": st.column_config.NumberColumn(width=62, format="%d"), **config},
        row_height=52,
    )


def similar_documents(run: Run, rows: np.ndarray, cosines: np.ndarray, key: str) -> None:
    columns = {
        "Document": previews(run.dataset, rows),
        "Labels": label_lines(run.dataset, run.dataset.labels[rows]),
        "Similarity": cosines,
    }
    documents_table(
        rows,
        columns,
        key,
        Document=st.column_config.TextColumn(width=500),
        Labels=st.column_config.TextColumn(width=250),
        Similarity=st.column_config.NumberColumn(format="%.2f", help="The cosine."),
    )
