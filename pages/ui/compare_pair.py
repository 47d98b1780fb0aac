"""Two runs side by side."""

import pandas as pd
import streamlit as st

from mlc_core.evaluation import differences, glossary
from mlc_core.evaluation.comparison import Comparison, Difference, Side, compare
from mlc_core.evaluation.wording import describe_point, measure_title
from mlc_core.metrics import AVERAGES
from mlc_core.models.run import Part
from mlc_core.plots import comparison as plots
from mlc_core.runs.store import RunInfo
from pages.ui import shell, state
from pages.ui.chart import chart
from pages.ui.text import percent, plain
from pages.ui.widgets import average_control, points, query_select, set_query, share_column

VIEW = "Two runs"
_LISTED_DOCUMENTS = 500
_TEXT_LENGTH = 300


def show_pair(first: str, second: str) -> None:
    """A callback that turns the Compare page to these two run ids."""
    set_query(a=first, b=second, view=VIEW)


def pair_view(runs: list[RunInfo]) -> None:
    ready = {info.id: info for info in runs if info.finished and not info.problem}
    if len(ready) < 2:
        shell.empty(
            "It takes two finished runs. Train another with other settings, or start a sweep.",
            ("Configure", "Change the settings"),
        )
    titles = {info.id: f"{info.name} on {info.data_name}" for info in ready.values()}
    newer = ready.get(state.current_run_id() or "", next(iter(ready.values())))
    others = [info for info in ready.values() if info is not newer]
    older = max(others, key=lambda info: info.content_id == newer.content_id)
    columns = st.columns([3, 3, 2], gap="medium")
    with columns[0]:
        first = query_select("Run A", "a", titles, older.id)
    with columns[1]:
        second = query_select("Run B", "b", titles, newer.id)
    with columns[2]:
        average = average_control()
    on_test = st.toggle(
        "Compare on the test rows",
        help="The final check. Choose between runs by the validation rows, or this will flatter.",
    )
    if first == second:
        st.info("Choose two different runs.")
        return
    a, b = (state.workspace().open_run(run_id) for run_id in (first, second))
    at_a, at_b = (
        state.current_point(run) if run_id == state.current_run_id() else run.point
        for run, run_id in ((a, first), (b, second))
    )
    with shell.refusals():
        part: Part = "test" if on_test else "validation"
        _compared(compare(a, at_a, b, at_b, part), ready[first], ready[second], average)
    if changed := differences.between(a.resolved, b.resolved):
        st.subheader("Settings that differ", anchor=False)
        st.dataframe(pd.DataFrame(changed, columns=["Setting", "A", "B"]), hide_index=True)


def verdict(difference: Difference, average: str, first: str, second: str) -> None:
    """One sentence on which is ahead. The names are read as markdown."""
    ahead = second if difference.value > 0 else first
    lead = difference.in_favour_of_leader()
    gap = (
        f"{100 * lead.value:.1f} points of {average} F1 "
        f"(95% interval {points(lead.low)} to {points(lead.high)})"
    )
    if difference.clear:
        st.info(f"**{ahead}** is ahead by {gap}.")
    elif difference.value:
        st.info(f"**No clear winner.** {ahead} is ahead by {gap}, which may be noise.")
    else:
        st.info(f"**No clear winner.** Both have the same {average} F1.")


def _compared(comparison: Comparison, first: RunInfo, second: RunInfo, average: str) -> None:
    sides, names = (comparison.first, comparison.second), (f"A: {first.name}", f"B: {second.name}")
    gaps = {each: comparison.difference(each) for each in AVERAGES}
    verdict(gaps[average], average, plain(names[0], 70), plain(names[1], 70))
    table = {"Figure": [measure_title(each, "f1") for each in AVERAGES]}
    for letter, side in zip("AB", sides, strict=True):
        table[letter] = [percent(side.figures[f"{each}_f1"]) for each in AVERAGES]
    table["B − A, points"] = [points(gap.value) for gap in gaps.values()]
    table["95% paired bootstrap interval"] = [
        f"{points(gap.low)} to {points(gap.high)}" for gap in gaps.values()
    ]
    st.table(table, border="horizontal")
    st.caption(" ".join([_basis(comparison), *map(_point, "AB", sides, strict=True)]))

    # Curves on the test rows would invite choosing p by them.
    if comparison.first.part == "validation":
        figures = plots.overlaid(
            [s.curve() for s in sides], [s.point for s in sides], names, average
        )
        abouts = "Both runs' precision against recall", "Both runs' F1 against p"
        for column, figure, about in zip(st.columns(2), figures, abouts, strict=True):
            if figure:
                with column:
                    chart(figure, about, about)
    _labels(comparison)
    _documents(comparison, second.id)


def _basis(comparison: Comparison) -> str:
    part, shared = comparison.first.part, len(comparison.rows)
    a, b = (len(side.run.rows(part)) for side in (comparison.first, comparison.second))
    if a == b == shared:
        return f"On the same {shared:,} {part} rows."
    return (
        f"**These runs hold out different rows** ({a:,} and {b:,}), so they are compared only on "
        f"the {shared:,} {part} rows that they share."
    )


def _point(letter: str, side: Side) -> str:
    origin = "as trained" if side.point == side.run.point else "as you tuned it"
    return f"**{letter}**, {origin}: {describe_point(side.point)}"


def _labels(comparison: Comparison) -> None:
    changes, names = comparison.label_changes(), comparison.first.run.label_names
    gains, losses = (changes["change"] > 0).sum(), (changes["change"] < 0).sum()
    st.subheader("Labels", anchor=False)
    st.caption(f"From A to B, F1 rises for {gains:,} and falls for {losses:,}.")
    if not gains + losses:
        return
    left, right = st.columns(2, gap="medium")
    with left:
        figure = plots.label_gains(changes, names)
        chart(figure, "label-gains", "The labels that gain and lose most")
    frame = pd.DataFrame({"Label": names, "Support": changes["support"]})
    for title, key in (("A", "first"), ("B", "second"), ("Change", "change")):
        frame[title] = 100 * changes[key]
    right.dataframe(
        frame.sort_values("Change", ascending=False),
        hide_index=True,
        height=min(figure.layout.height, 40 + 35 * len(names)),
        column_config={
            "Label": st.column_config.TextColumn(width=170),
            "Support": st.column_config.NumberColumn(help=glossary.SUPPORT),
            "A": share_column("F1 of A"),
            "B": share_column("F1 of B"),
            "Change": st.column_config.NumberColumn(format="%+.1f"),
        },
    )


def _documents(comparison: Comparison, run_id: str) -> None:
    st.subheader("Documents whose labels changed", anchor=False)
    places, gains = comparison.changed_documents()
    if not len(places):
        st.caption("Both runs give every document the same labels.")
        return
    kinds = {"Better in B": gains > 0, "Worse in B": gains < 0, "As many mistakes": gains == 0}
    kind = st.segmented_control(
        "Outcome",
        list(kinds),
        default=next(name for name, kept in kinds.items() if kept.any()),
        required=True,
        format_func=lambda name: f"{name} ({kinds[name].sum():,})",
        label_visibility="collapsed",
    )
    matching = places[kinds[kind or ""]]
    shown = matching[:_LISTED_DOCUMENTS]
    rows, texts = comparison.rows[shown], comparison.second.run.dataset.documents.texts
    frame = pd.DataFrame({"No.": rows + 1})
    if texts is not None:
        frame["Document"] = [text[:_TEXT_LENGTH] for text in texts.take(rows).to_pylist()]
    titles = "True labels", "Only A gives", "Only B gives"
    for title, lists in zip(titles, comparison.label_lists(shown), strict=True):
        frame[title] = [", ".join(names) for names in lists]
    widths = {"Document": 330} | dict.fromkeys(titles, 190)
    event = st.dataframe(
        frame,
        hide_index=True,
        row_height=64,
        on_select="rerun",
        selection_mode="single-cell",
        column_config={name: st.column_config.TextColumn(width=w) for name, w in widths.items()},
    )
    more = f"The {len(shown)} largest changes of {len(matching):,}. " * (len(matching) > len(shown))
    st.caption(f"{more}Click a document to see B's reasons.")
    for place, _ in event["selection"]["cells"]:
        query = {"row": str(rows[place]), "part": comparison.second.part}
        other_run = {} if run_id == state.current_run_id() else {"run": run_id}
        shell.go("Documents", **query | other_run)
