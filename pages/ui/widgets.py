"""Widgets that several pages share."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mlc_core.evaluation import glossary
from mlc_core.plots.style import numbered_apart
from pages.ui import shell, state


def average_control() -> str:
    chosen = st.segmented_control(
        "Averaging",
        list(glossary.AVERAGES),
        default="micro",
        required=True,
        format_func=str.capitalize,
        key="average",
        bind="query-params",
        help=" ".join(glossary.AVERAGES.values()),
    )
    return chosen or "micro"


def view_control(views: list[str], titles: dict[str, str] | None = None) -> str:
    """Only the chosen view is computed. `views` are the URL's values; `titles` renames some."""
    asked = st.query_params.get("view")
    chosen = asked if asked in views else views[0]
    # Not bound to the URL by Streamlit, which would write the title there.
    st.segmented_control(
        "View",
        views,
        required=True,
        format_func=lambda view: (titles or {}).get(view, view),
        label_visibility="collapsed",
        width="stretch",
        **following("view", chosen, lambda view: set_query(view=view)),
    )
    return chosen


def following(key: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, wherever that was set, and reports changes."""
    # Sending the browser its own value back would interrupt a drag.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def set_query(**values: str | None) -> None:
    """Keep choices in the URL; None removes one."""
    for name, value in values.items():
        if value is None:
            st.query_params.pop(name, None)
        else:
            st.query_params[name] = value


def query_select(label: str, name: str, titles: dict[str, str], default: str) -> str:
    """A select box of `titles` whose chosen key is the URL's parameter `name`."""
    asked = st.query_params.get(name, default)
    chosen = asked if asked in titles else default
    # The browser knows an option by its text, so equal titles are told apart.
    shown = dict(zip(reversed(titles), numbered_apart(reversed(titles.values())), strict=True))
    widget = following(f"select-{name}", chosen, lambda key: set_query(**{name: key}))
    st.selectbox(label, list(titles), format_func=shown.__getitem__, **widget)
    return chosen


def share_column(title: str, about: str | None = None) -> Any:
    """For a table column of percentages, 0 to 100."""
    return st.column_config.NumberColumn(title, help=about, format="%.1f%%")


def points(difference: float) -> str:
    """A difference of two shares in percentage points: 0.012 is "+1.2"."""
    return f"{100 * difference:+z.1f}"


def ask_and_delete(
    title: str, question: str, delete: Callable[[], None], key: str, **button: Any
) -> None:
    """A button that asks first. `question` is read as markdown."""

    def confirmed() -> None:
        with shell.refusals():
            delete()
        state.forget_deleted()

    with st.popover(title, key=f"ask-{key}", **button):
        st.markdown(f"{question} This cannot be undone.")
        st.button("Delete for good", key=f"delete-{key}", type="primary", on_click=confirmed)
