"""The views of labels: the table, one label, and the confusion map."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mlc_core.evaluation import glossary, labels, moves
from mlc_core.evaluation.confusion import Confusion, confusion
from mlc_core.evaluation.explanations import telling_words
from mlc_core.evaluation.memory import remember
from mlc_core.models.decision import MIN_POSITIVES
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.plots import labels as plots
from mlc_core.plots.documents import shares_figure
from mlc_core.plots.grids import confusion_map
from mlc_core.plots.style import METRIC_NAMES
from pages.ui import shell, tuning
from pages.ui.chart import chart
from pages.ui.text import percent, plain
from pages.ui.widgets import following, set_query, share_column

_WORDS = 12
_LISTED_PAIRS = 8
_MAP_SIZE = 18
_AVERAGE_PRECISION = "How well the scores rank this label's documents, wherever the rule cuts."


def label_view(run: Run, point: OperatingPoint, average: str) -> None:
    name = st.query_params.get("label")
    name = name if name in run.label_names else None
    row = st.container(horizontal=True, vertical_alignment="center")
    row.selectbox(
        "Label",
        run.label_names,
        index=None,
        placeholder="Find a label, or click one below",
        label_visibility="collapsed",
        width=480,
        **following("label-name", name, lambda chosen: set_query(label=chosen)),
    )
    table = labels.label_table(run, point)
    if name is None:
        _all_labels(run, table)
        return
    row.button("All labels", icon=":material/arrow_back:", on_click=lambda: set_query(label=None))
    label = run.label_names.index(name)
    _one_label(run, point, label, {key: values[label] for key, values in table.items()})


def _all_labels(run: Run, table: dict[str, np.ndarray]) -> None:
    order = np.argsort(-(table["missed"] + table["extra"]), kind="stable")
    shown = ["support", "missed", "extra", *METRIC_NAMES, "average_precision", "training"]
    frame = pd.DataFrame({"label": run.label_names} | {key: table[key] for key in shown})
    frame[[*METRIC_NAMES, "average_precision"]] *= 100

    def open_label(label: int) -> None:
        set_query(label=run.label_names[label])

    def clicked() -> None:
        for place, _ in st.session_state["label-table"]["selection"]["cells"]:
            open_label(order[place])

    count = st.column_config.NumberColumn
    st.dataframe(
        frame.iloc[order],
        hide_index=True,
        height=min(320, 40 + 30 * len(order)),
        row_height=30,
        placeholder="",
        key="label-table",
        on_select=clicked,
        selection_mode="single-cell",
        column_config={
            "label": st.column_config.TextColumn("Label", width=300),
            "support": count("Support", help=glossary.SUPPORT),
            "missed": count("Missed", help="Rows that have the label and were not given it."),
            "extra": count("Extra", help="Rows that were given the label wrongly."),
            "average_precision": share_column("Average precision", _AVERAGE_PRECISION),
            "training": count("Trained on", help="Rows with the label that the final model saw."),
        }
        | {key: share_column(title, glossary.MEASURES[key]) for key, title in METRIC_NAMES.items()},
    )
    st.caption("The most mistakes come first. Click a heading to sort, or a label to open it.")
    figure = plots.f1_against_support(table, run.label_names)
    chart(figure, "f1-support", "Each label's F1 against its support", open_label)


def _one_label(run: Run, point: OperatingPoint, label: int, figures: dict[str, Any]) -> None:
    name, support = run.label_names[label], figures["support"]
    shares = METRIC_NAMES | ({"average_precision": "Average precision"} if support else {})
    facts = [f"{title} **{percent(figures[key])}**" for key, title in shares.items()]
    st.markdown(" · ".join([*facts, f"Support **{support:,}**"]))
    with st.container(horizontal=True):
        for error in ("missed", "extra"):
            if figures[error]:
                text = f"See the {figures[error]:,} {error}"
                _documents_link(text, label=name, error=error)
        _documents_link("See all its documents", label=name)
    if not figures["training"]:
        st.info("No training row has this label, so it is never given. Tag some, and train again.")
        return

    truth, scores = labels.label_scores(run, point, label)

    def set_threshold(threshold: float | None) -> None:
        tuning.move(run, lambda point: moves.with_threshold(point, name, threshold))

    own = point.thresholds.get(name)
    cut = point.p if own is None and point.rule == "threshold" else own
    first, second, third = st.columns(3)
    with first:
        st.markdown("**Precision against recall**")
        if support:
            curve = labels.threshold_curve(truth, scores)
            figure = plots.label_precision_recall(curve, figures["recall"], figures["precision"])
            chart(figure, "label-curve", "This label's precision against recall", set_threshold)
        else:
            st.caption("No validation row has this label.")
    with second:
        st.markdown("**Scores**")
        figure = plots.score_histogram(labels.histogram(truth, scores), cut)
        chart(figure, "label-scores", "Scores of documents with and without this label")
    with third:
        about = "Where scores are probabilities, the dots lie near the line. Small dots are noisy."
        st.markdown("**Calibration**", help=about)
        figure = plots.calibration_plot(labels.calibration(truth, scores))
        chart(figure, "label-calibration", "How often each score is right")

    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="medium"):
        st.toggle(
            "Own threshold",
            help="Give this label from a score of your choice, whatever the rule says. A click on "
            "its curve sets one too.",
            **following("has-own", own is not None, lambda on: set_threshold(0.5 if on else None)),
        )
        low, high = labels.score_range(np.r_[scores, own or 0])
        st.slider(
            "Threshold",
            low,
            high,
            step=0.01,
            format="%g",
            disabled=own is None,
            label_visibility="collapsed",
            **following("own", 0.5 if own is None else own, lambda to: set_threshold(round(to, 6))),
        )
        st.button(
            "Best F1 for this label",
            disabled=bool(support < MIN_POSITIVES),
            help=f"It takes {MIN_POSITIVES} validation rows, and with few it seldom carries over.",
            on_click=lambda: set_threshold(labels.best_own_threshold(truth, scores)),
        )

    left, right = st.columns(2, gap="medium")
    with left:
        _telling_words(run, point, label)
    with right:
        st.markdown("**Confused with**")
        _pair_links(run, confusion(run, point), label)


def _telling_words(run: Run, point: OperatingPoint, label: int) -> None:
    kind = "Feature" if run.dataset.documents.texts is None else "Word"
    st.markdown(f"**Most telling {kind.lower()}s**")
    key = "telling words", point.scores_key, label
    if words := remember(run, key, lambda: telling_words(run, point, label, _WORDS)):
        figure = shares_figure(words, "Pull towards the label", kind)
        chart(figure, "label-words", "What pulls towards this label")
    else:
        st.caption(f"No {kind.lower()} stands out for this label among the members in use.")


def _pair_links(run: Run, confused: Confusion, label: int | None = None) -> None:
    pairs = confused.pairs(_LISTED_PAIRS, label)
    with st.container(gap="xxsmall"):
        for missed, given, count in pairs:
            names = [plain(run.label_names[each], 30) for each in (missed, given)]
            text = f"{count:,} × **{names[1]}** in place of **{names[0]}**"
            _documents_link(text, **_cell_query(run, missed, given))
    if not pairs:
        st.caption("No other label is given in its place, and it is given in place of none.")


def _documents_link(text: str, **query: str) -> None:
    shell.link("Documents", text, **{"part": "validation"} | query)


def _cell_query(run: Run, missed: int, given: int) -> dict[str, str]:
    names = run.label_names
    return {"label": names[missed], "error": "missed", "given": names[given], "part": "validation"}


def confusion_view(run: Run, point: OperatingPoint, average: str) -> None:
    confused = confusion(run, point)
    if not confused:
        st.info("As tuned now, no document has both a missed and an extra label.")
        return
    st.caption(
        "Documents that lack a true label and were wrongly given another, for the labels of the "
        "most frequent pairs. Click a cell to read its documents."
    )
    missed, given, _ = confused.grid(_MAP_SIZE)

    def choose(row: int, column: int) -> None:
        st.session_state["confusion-cell"] = _cell_query(run, missed[row], given[column])

    # A callback cannot switch pages.
    if query := st.session_state.pop("confusion-cell", None):
        shell.go("Documents", **query)
    figure = confusion_map(confused, run.label_names, _MAP_SIZE)
    chart(figure, "confusion", "Missed labels against the labels given instead", choose)
    st.markdown("**Most frequent**")
    _pair_links(run, confused)
