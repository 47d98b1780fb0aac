"""The figures at the operating point."""

import streamlit as st

from mlc_core.evaluation import curves, glossary
from mlc_core.evaluation.wording import flattery, measure_title, written_figures
from mlc_core.metrics import AVERAGES
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from pages.ui.text import percent, run_notes
from pages.ui.widgets import points


def headline(run: Run, point: OperatingPoint, average: str) -> None:
    now, trained = curves.figures_at(run, point), curves.figures_at(run, run.point)
    shown = [(average, "precision"), (average, "recall"), *((each, "f1") for each in AVERAGES)]
    for column, (each, measure) in zip(st.columns(len(shown)), shown, strict=True):
        name = f"{each}_{measure}"
        change = points(now[name] - trained[name])
        unchanged = not float(change)
        column.metric(
            measure_title(each, measure),
            percent(now[name]),
            "as trained" if unchanged else f"{change} since training",
            delta_color="off" if unchanged else "normal",
            delta_arrow="off",
            help=glossary.about_figure(each, measure),
        )
    st.caption(" ".join(_small_print(run, point, average, now["hamming_error"])))


def _small_print(run: Run, point: OperatingPoint, average: str, hamming: float) -> list[str]:
    rows, noise = len(run.rows("validation")), curves.margins_at(run, point, average)["f1"]
    basis = f"On {rows:,} validation rows"
    if asked := curves.uncapped_validation_rows(run):
        basis = f"**Live tuning uses a sample:** {rows:,} validation rows in place of {asked:,}"
    lines = [
        f"{basis}; {average} F1 is good to ± {100 * noise:.1f} points.",
        f"Hamming error (wrong document-label pairs) {hamming:.2%}.",
    ]
    if absent := curves.labels_without_positives(run):
        lines.append(f"Labels with no row here, which count as 0 in macro figures: {absent:,}.")
    if point.thresholds:
        lines.append(f"Labels with a threshold of their own: {len(point.thresholds):,}.")
    if warning := flattery(point):
        lines.append(warning)
    return lines


def notes(run: Run) -> None:
    if run.notes:
        st.subheader("What this run chose", anchor=False)
        st.markdown(run_notes(run.notes))


def test_button(run: Run, point: OperatingPoint) -> None:
    tested = len(run.split.test) > 0
    about = f"The final check of this operating point. {glossary.OPERATING_POINT}"
    if st.button(
        "Test figures", help=about if tested else "This run has no test rows.", disabled=not tested
    ):
        _test_figures(run, point)


# A dialog, so that no slider is within reach while the test figures show.
@st.dialog("Test figures", width="medium")
def _test_figures(run: Run, point: OperatingPoint) -> None:
    columns = {"Validation": curves.figures_at(run, point), "Test": run.figures("test", point)}
    if run.has_baseline:
        baseline = curves.baseline_run(run).figures("test", curves.baseline_point(run, point))
        columns["Test, normalised baseline"] = baseline
    figure_table(columns)
    absent = curves.labels_without_positives(run, "test")
    st.caption(
        f"The final model, which also learned from the validation rows, on {len(run.split.test):,} "
        f"test rows. Labels with no row there: {absent:,}. Tune by the validation figures only, or "
        "these will flatter too."
    )


def figure_table(columns: dict[str, dict[str, float]]) -> None:
    """Every figure, with one column for each entry. The names are read as markdown."""
    table: dict[str, list[str]] = {}
    for title, figures in columns.items():
        written = written_figures(figures)
        table |= {"Figure": list(written), title: list(written.values())}
    st.table(table, border="horizontal")
