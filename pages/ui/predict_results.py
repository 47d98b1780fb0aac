"""The labelled documents, and their downloads."""

import numpy as np
import streamlit as st

from mlc_core.data.wording import counted
from mlc_core.runs.review import Review, review
from pages.ui.predict_inputs import ChosenDocuments, ChosenModel, latest
from pages.ui.text import plain

ROWS_A_PAGE = 200
_ORDERS = "Least certain first", "The file's order"
_COMMONEST = 4
# In lower rows, Streamlit cuts long cells off instead of wrapping them.
_WRAPPING_HEIGHT = 62
_COLUMNS = {
    "Row": st.column_config.NumberColumn(width=50),
    "Document": st.column_config.TextColumn(width=300),
    "Labels": st.column_config.TextColumn(width=220),
    "Scores": st.column_config.TextColumn(width=150),
    "Certainty": st.column_config.ProgressColumn(
        help="How well the scores back the closest call: a given label's score, or 1 minus a "
        "withheld label's.",
        format="%.2f",
        min_value=0,
        max_value=1,
        width=110,
    ),
    "Closest call": st.column_config.TextColumn(width=150),
}


def show_predictions(chosen: ChosenModel, documents: ChosenDocuments) -> None:
    heading = st.container(gap=None)
    bar = st.container(horizontal=True, vertical_alignment="center")
    downloads = bar.container(horizontal=True, width="content")
    with bar.popover("Download options"):
        sort = st.checkbox("Put the least certain rows first", key="predict-sort")
        every_score = st.checkbox("Add a column for each label's score", key="predict-scores")

    def label() -> Review:
        progress = heading.progress(0.0, "Labelling…")
        try:
            return review(
                chosen.model,
                documents.dataset,
                only_untagged=documents.only_untagged,
                every_score=every_score,
                report=lambda share: progress.progress(share, "Labelling…"),
            )
        finally:
            progress.empty()

    key = chosen.key, documents.key, documents.only_untagged, every_score
    result = latest("review", key, label)
    heading.subheader(f"Labelled {counted(len(result.rows), 'document')}", anchor=False)
    heading.caption(plain(_summary(result)))

    name = f"{documents.stem}-labelled"
    downloads.download_button(
        "Download CSV",
        lambda: result.file("csv", sort),
        f"{name}.csv",
        "text/csv",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )
    downloads.download_button(
        "Download Excel",
        lambda: result.file("xlsx", sort),
        f"{name}.xlsx",
        icon=":material/download:",
        disabled=not result.fits_a_sheet,
        help=None if result.fits_a_sheet else "This table is too large for an Excel sheet.",
        on_click="ignore",
    )
    bar.space("stretch")
    order = bar.segmented_control(
        "Order", _ORDERS, default=_ORDERS[0], required=True, label_visibility="collapsed"
    )
    _table(
        result, result.least_certain_first if order == _ORDERS[0] else np.arange(len(result.rows))
    )


def _summary(result: Review) -> str:
    counts = result.label_counts
    commonest = [
        label for label in np.argsort(-counts, kind="stable")[:_COMMONEST] if counts[label]
    ]
    often = ", ".join(f"{result.label_names[label]} ({counts[label]:,})" for label in commonest)
    none = f"{result.without_label:,} got no label." if result.without_label else ""
    return f"Given most often: {often}. {none}" if often else none


def _table(result: Review, places: np.ndarray) -> None:
    table, pages = st.container(), -(-len(places) // ROWS_A_PAGE)
    page = st.pagination(pages, key=f"predict-page-{pages}") if pages > 1 else 1
    shown = result.shown(places[(page - 1) * ROWS_A_PAGE : page * ROWS_A_PAGE])
    table.dataframe(
        shown,
        height=660 if len(places) > 10 else "content",
        hide_index=True,
        column_config=_COLUMNS,
        row_height=_WRAPPING_HEIGHT,
        key="predictions",
    )
