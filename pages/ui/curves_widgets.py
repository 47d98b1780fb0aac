"""Widgets that Curves and Compare share."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import streamlit as st

from mlc_core.metrics import AVERAGES

AVERAGE_HELP = (
    "Micro pools all decisions, so common labels count most. Macro is the mean over labels, so "
    "rare ones count as much. Example is the mean over documents."
)


def average_control() -> str:
    chosen = st.segmented_control(
        "Averaging",
        AVERAGES,
        default="micro",
        required=True,
        format_func=str.capitalize,
        key="average",
        bind="query-params",
        help=AVERAGE_HELP,
    )
    return chosen or "micro"


def view_control(views: list[str]) -> str:
    """Only the chosen view is computed. The choice is in the URL."""
    chosen = st.segmented_control(
        "View",
        views,
        default=views[0],
        required=True,
        key="view",
        bind="query-params",
        label_visibility="collapsed",
        width="stretch",
    )
    return chosen or views[0]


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
    shown: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for key, title in reversed(titles.items()):
        seen[title] += 1
        shown[key] = title if seen[title] == 1 else f"{title} ({seen[title]})"
    widget = following(f"select-{name}", chosen, lambda key: set_query(**{name: key}))
    st.selectbox(label, list(titles), format_func=shown.__getitem__, **widget)
    return chosen


def share_column(title: str, about: str | None = None) -> Any:
    """For a table column of percentages, 0 to 100."""
    return st.column_config.NumberColumn(title, help=about, format="%.1f%%")


def points(difference: float) -> str:
    """A difference of two shares in percentage points: 0.012 is "+1.2"."""
    return f"{100 * difference:+z.1f}"
