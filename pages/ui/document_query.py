"""The Documents page's state, which lives in the URL so that a link or a reload restores it."""

from collections.abc import Callable, Collection
from typing import Any

import streamlit as st

from mlc_core.models.run import Run
from pages.ui.widgets import following, set_query

_LONGEST_NUMBER = 12


def put(**values: object) -> None:
    """None or "" takes a parameter out."""
    set_query(
        **{name: None if value in (None, "") else str(value) for name, value in values.items()}
    )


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
    pages, page = -(-count // size), current_page(count, size).start // size + 1

    def turn(to: int) -> None:
        put(page=to)

    row = st.container(horizontal=True, vertical_alignment="center", width="content", wrap=False)
    if pages > 1:
        # Its key follows the page, since a pager warns of a value that is set from outside.
        key = f"documents-pager-{page}"
        row.pagination(pages, default=page, key=key, on_change=lambda: turn(st.session_state[key]))
    if pages > 7:
        row.caption("Page", width="content")
        box = following("documents-page", page, turn)
        row.number_input("Page", 1, pages, width=80, label_visibility="collapsed", **box)


def open_row(row: int, words_for: str | None = None) -> None:
    put(row=int(row), words=words_for)
