"""A widget for any field of the settings, from its type, title and description."""

from collections.abc import Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import streamlit as st
from pydantic import BaseModel

from mlc_core.evaluation.glossary import CHOICE_NAMES, explained
from mlc_core.models.decision import RULES
from mlc_core.models.editing import typed_numbers

AUTOMATIC = "Automatic"


def field_row(
    section: BaseModel, names: Sequence[str], key: str, across: int = 3
) -> dict[str, Any]:
    """Widgets side by side, and their values by name. The values are not checked."""
    values = {}
    for start in range(0, len(names), across):
        columns = st.columns(across, vertical_alignment="bottom")
        for column, name in zip(columns, names[start : start + across], strict=False):
            with column:
                values[name] = field_input(section, name, key)
    return values


def field_input(section: BaseModel, name: str, key: str) -> Any:
    field, value = type(section).model_fields[name], getattr(section, name)
    kind, optional = _unwrapped(field.annotation)
    shared: dict[str, Any] = {
        "label": field.title,
        "help": explained(field.description or ""),
        "key": f"{key}.{name}",
    }
    if kind is bool:
        return st.toggle(value=value, **shared)
    if get_origin(kind) is Literal:
        options = [AUTOMATIC] * optional + list(get_args(kind))
        titles = (
            {rule: about.title for rule, about in RULES.items()} if name == "rule" else CHOICE_NAMES
        )
        chosen = st.selectbox(
            options=options,
            index=options.index(value or AUTOMATIC),
            format_func=lambda option: titles.get(option, option.capitalize()),
            **shared,
        )
        return None if chosen == AUTOMATIC else chosen
    if get_origin(kind) is tuple:
        text = st.text_input(
            value=", ".join(repr(item).removesuffix(".0") for item in value), **shared
        )
        return typed_numbers(text)
    # A number box cannot be emptied once it has a default, so the value goes in as its state.
    st.session_state.setdefault(shared["key"], value if value is None else kind(value))
    step = 1 if kind is int else 0.05 if (value or 0.5) >= 0.05 else 0.01
    return st.number_input(
        value=None if optional else "min",
        step=step,
        format="%d" if kind is int else "%g",
        placeholder=AUTOMATIC,
        **shared,
    )


def _unwrapped(annotation: Any) -> tuple[Any, bool]:
    """The plain type, and whether None is allowed."""
    optional = get_origin(annotation) in (Union, UnionType)
    if optional:
        annotation = next(kind for kind in get_args(annotation) if kind is not NoneType)
    if get_origin(annotation) is Annotated:
        annotation = get_args(annotation)[0]
    return annotation, optional
