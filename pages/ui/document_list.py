"""The filters, the map and the table of documents."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import numpy as np
import streamlit as st

from mlc_core.evaluation import documents, selection, text_search
from mlc_core.evaluation.document_map import error_groups, label_groups, map_documents
from mlc_core.evaluation.memory import remember
from mlc_core.evaluation.selection import SCORED_PARTS, Filter, Outcomes
from mlc_core.evaluation.wording import describe_point
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Part, Run
from mlc_core.plots import style
from mlc_core.plots.documents import OUTCOME_COLOURS, map_figure
from pages.ui import document_query as query
from pages.ui import state
from pages.ui.chart import lasso_chart
from pages.ui.document_table import documents_table
from pages.ui.text import plain

PAGE_SIZE = 15
ERRORS = {
    "any": "Any error",
    "missed": "Missed label",
    "extra": "Extra label",
    "none": "No error",
}
ORDERS = {
    "worst": "Worst mistakes first",
    "file": "The file's order",
    "confident": "Highest score first",
    "unsure": "Lowest score first",
}
_NEEDS_SCORES = "Errors and scores can be filtered on validation and test rows."
PART_NOTES = {
    "test": "These are test rows: look, but tune on the validation rows.",
    "training": "The model learned from these rows, so their scores are too good. " + _NEEDS_SCORES,
    "untagged": f"These rows have no labels yet, so nothing is right or wrong. {_NEEDS_SCORES}",
    "unused": f"These rows were left out by the training-set size. {_NEEDS_SCORES}",
    "all": "The model learned from the training rows, so their scores are too good. "
    + _NEEDS_SCORES,
}


def browse(run: Run, point: OperatingPoint) -> None:
    wanted = _wanted(run)
    _filters(run, wanted)
    for name in ("label", "given"):
        if query.text(name) and query.label(run, name) is None:
            st.warning(f"This run has no label “{plain(query.text(name), 80)}”, so it is ignored.")
    rows = listed_rows(run, point)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(_summary(run, wanted, len(rows)))
        if replace(wanted, order="file") != Filter(wanted.part) or _lasso(wanted.part) is not None:
            st.button("Clear filters", type="tertiary", icon=":material/close:", on_click=_clear)
        st.space("stretch")
        shows_map = st.toggle("Map", **query.widget("map", query.text("map") == "on", _on_or_none))
        _download(run, point, rows, wanted.label)
    if wanted.part in PART_NOTES:
        st.caption(PART_NOTES[wanted.part])
    if shows_map:
        _map(run, point, wanted)
    if not len(rows):
        st.info("No document fits. Loosen a filter, or look in another part.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{describe_point(point)} Open a document to see why.")
        query.pager(len(rows), PAGE_SIZE)
    _table(run, point, wanted, rows[query.current_page(len(rows), PAGE_SIZE)])


def listed_rows(run: Run, point: OperatingPoint) -> np.ndarray:
    wanted = _wanted(run)
    rows = _selection(state.current_run_id(), point.model_dump_json(), wanted, run, point)
    lasso = _lasso(wanted.part)
    return rows if lasso is None else rows[np.isin(rows, lasso)]


@st.cache_resource(max_entries=8, show_spinner=False)
def _selection(
    run_id: str | None, at: str, wanted: Filter, _run: Run, _point: OperatingPoint
) -> np.ndarray:
    scored = wanted.part in SCORED_PARTS
    outcomes = _outcomes(run_id, at, wanted.part, _run, _point) if scored else None
    return selection.select(_run, _point, wanted, outcomes)


@st.cache_resource(max_entries=8, show_spinner=False)
def _outcomes(
    run_id: str | None, at: str, part: str, _run: Run, _point: OperatingPoint
) -> Outcomes:
    return Outcomes.of(_run, _point, cast(Part, part))


def _wanted(run: Run) -> Filter:
    part = query.choice("part", selection.part_sizes(run)) or "validation"
    wanted = Filter(part, query.text("search"), query.label(run))
    if part not in SCORED_PARTS:
        return wanted
    with suppress(ValueError):
        low, high = map(float, query.text("confidence").split("-"))
        if 0 <= low <= high <= 1:
            wanted = replace(wanted, confidence=(low, high))
    error: Any = query.choice("error", ERRORS)
    order: Any = query.choice("order", ORDERS) or "worst"
    return replace(wanted, error=error, given=query.label(run, "given"), order=order)


def _filters(run: Run, wanted: Filter) -> None:
    unscored, sizes = wanted.part not in SCORED_PARTS, selection.part_sizes(run)
    search, label, error, part, more = st.columns(
        [3, 3, 2.1, 2.5, 1.25], vertical_alignment="bottom"
    )
    search.text_input(
        "Search",
        placeholder="A feature that is not 0"
        if run.dataset.documents.texts is None
        else 'Words, or "a phrase"',
        icon=":material/search:",
        **query.widget("search", wanted.search),
    )
    with label:
        query.label_box(run, "Label")
    error.selectbox(
        "Error",
        list(ERRORS),
        index=None,
        format_func=ERRORS.__getitem__,
        placeholder="Right or wrong",
        disabled=unscored,
        help="A missed label is true but not predicted; an extra one is predicted but not true. "
        "With a label chosen, only that label counts.",
        **query.widget("error", wanted.error),
    )
    part.selectbox(
        "Part",
        list(sizes),
        format_func=lambda name: f"{name.capitalize()} ({sizes[name]:,})",
        **query.widget("part", wanted.part),
    )
    with more.popover("More", disabled=unscored, width="stretch"):
        st.slider(
            "Score",
            0.0,
            1.0,
            step=0.01,
            width=320,
            help="The chosen label's score, or else the document's highest score.",
            **query.widget("confidence", wanted.confidence, lambda ends: "{:g}-{:g}".format(*ends)),
        )
        query.label_box(run, "Wrongly given", "given")
        st.selectbox(
            "Order",
            list(ORDERS),
            format_func=ORDERS.__getitem__,
            **query.widget("order", wanted.order),
        )


def _summary(run: Run, wanted: Filter, count: int) -> str:
    """It repeats the filters that are folded away."""
    part = "" if wanted.part == "all" else f"{wanted.part} "
    total = selection.part_sizes(run)[wanted.part]
    words = [f"**{count:,}** of {total:,} {part}documents"]
    if wanted.given is not None:
        words.append(f"wrongly given **{plain(run.label_names[wanted.given], 40)}**")
    if wanted.confidence != Filter.confidence:
        words.append("score {:g} to {:g}".format(*wanted.confidence))
    if _lasso(wanted.part) is not None:
        words.append("inside the lasso")
    return ", ".join([*words, ORDERS[wanted.order].lower()])


def _clear() -> None:
    query.put(search=None, label=None, error=None, given=None, confidence=None, page=None)
    _set_lasso(None)


def _on_or_none(on: bool) -> str | None:
    _set_lasso(None)
    return "on" if on else None


def _download(run: Run, point: OperatingPoint, rows: np.ndarray, label: int | None) -> None:
    whole = documents.can_predict_all(run, rows)
    st.download_button(
        "Download" if whole else "Download without predictions",
        lambda: documents.selection_file(run, point, rows, label),
        "documents.csv",
        "text/csv",
        help="All these documents as CSV."
        if whole
        else "These are too many to score here; the Predict page labels a file of any size.",
        icon=":material/download:",
        on_click="ignore",
        disabled=not len(rows),
    )


def _table(run: Run, point: OperatingPoint, wanted: Filter, rows: np.ndarray) -> None:
    predicted, confidence = documents.predict_rows(run, point, rows, wanted.label)
    parts = [selection.PARTS[number] for number in selection.part_numbers(run)[rows]]
    documents_table(
        run,
        rows,
        documents.outcomes_by_name(run, rows, predicted, (wanted.label, wanted.given)),
        ("Top score" if wanted.label is None else "Label's score", confidence),
        text_search.search_terms(wanted.search),
        parts if wanted.part == "all" else None,
    )


def _lasso(part: str) -> np.ndarray | None:
    """The rows inside the lasso. It is too long for the URL, and holds for one run and part."""
    drawn_on, rows = st.session_state.get("documents-lasso") or (None, None)
    applies = drawn_on == (state.current_run_id(), part) and query.text("map") == "on"
    return rows if applies else None


def _set_lasso(held: tuple[tuple[str | None, str], np.ndarray] | None) -> None:
    st.session_state["documents-lasso"] = held
    if held is None:
        # Only a new chart forgets its outline.
        st.session_state["documents-maps"] = st.session_state.get("documents-maps", 0) + 1


def _map(run: Run, point: OperatingPoint, wanted: Filter) -> None:
    part, scored = wanted.part, wanted.part in SCORED_PARTS
    with st.spinner("Laying out the map"):
        drawn = remember(run, ("map", part), lambda: map_documents(run, part))
    colour = (query.choice("colour", ["error", "label"]) or "error") if scored else "label"
    basis = "features" if run.dataset.documents.texts is None else "words"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Colour by",
            ["error", "label"],
            format_func=lambda name: f"By {name}",
            required=True,
            disabled=not scored,
            label_visibility="collapsed",
            **query.widget("colour", colour),
        )
        st.caption(
            f"Documents with similar {basis}{' and scores' * scored} lie close together. "
            "Draw round some to fill the table."
            + f" A random {len(drawn.rows):,} of {drawn.total:,} are shown."
            * (len(drawn.rows) < drawn.total)
        )

    run_id, at = state.current_run_id(), point.model_dump_json()
    if colour == "error":
        by_error = error_groups(run, drawn, _outcomes(run_id, at, part, run, point), wanted.label)
        groups = [(name.capitalize(), OUTCOME_COLOURS[name], at) for name, at in by_error.items()]
    else:
        colours = (colour for colour in style.SERIES if colour != style.NEUTRAL)
        by_label = label_groups(run, drawn, wanted.label).items()
        groups = [(run.label_names[label], next(colours), inside) for label, inside in by_label]
    filtered = np.isin(drawn.rows, _selection(run_id, at, wanted, run, point))
    figure = map_figure(drawn, groups, filtered, documents.previews(run.dataset, drawn.rows, 80))
    key = f"documents-map-{st.session_state.get('documents-maps', 0)}"

    def selected(rows: list[int]) -> None:
        _set_lasso(((run_id, part), np.array(rows)) if rows else None)
        query.put(page=None)

    lasso_chart(figure, key, "A map of the documents", selected)
