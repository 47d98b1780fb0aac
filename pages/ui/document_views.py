"""Which view of the Documents page is drawn."""

from collections.abc import Callable

import streamlit as st

from mlc_core.evaluation.atoms import member_with_atoms
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from pages.ui import document_atoms, document_detail, document_list, suspects
from pages.ui import document_query as query

View = Callable[[Run, OperatingPoint], None]


def draw(run: Run, point: OperatingPoint) -> None:
    views: dict[str, tuple[str, View]] = {"browse": ("Browse", document_list.browse)}
    if run.dataset.documents.texts is not None:
        views["type"] = "Try a text", document_detail.typed_text
    views["suspects"] = "Suspect labels", suspects.review
    if member_with_atoms(run):
        views["atoms"] = "Atoms", document_atoms.browse
    view = query.choice("show", views) or "browse"

    if (row := query.number("row", len(run.dataset))) is not None:
        listed = document_list.listed_rows(run, point) if view == "browse" else None
        document_detail.stored_row(run, point, row, listed)
        return
    if "row" in st.query_params:
        st.warning("The link names a document that this data set does not have.")
        query.put(row=None)
    st.segmented_control(
        "View",
        list(views),
        format_func=lambda name: views[name][0],
        required=True,
        label_visibility="collapsed",
        **query.widget("show", view),
    )
    views[view][1](run, point)
