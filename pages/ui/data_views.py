"""What a data set looks like: its size, rows, labels, split and health."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from mlc_core.data.dataset import Dataset
from mlc_core.data.health import Finding, check_health
from mlc_core.data.splits import Split, split_rows
from mlc_core.data.summary import describe_reading, label_counts, labels_per_row, preview_columns
from mlc_core.models.settings import Settings
from mlc_core.plots import dataset as plots
from pages.ui import shell, state
from pages.ui.chart import chart
from pages.ui.data_session import for_the_page, uploads
from pages.ui.text import plain

_SHOWN_ROWS = 200


def overview(dataset: Dataset) -> None:
    features, per_row = dataset.documents.features, labels_per_row(dataset)[dataset.tagged]
    figures = {
        "Documents": f"{len(dataset):,}",
        "Labels": f"{len(dataset.label_names):,}",
        "Labels per document": f"{per_row.mean():.2f}" if len(per_row) else "–",
    }
    for title, count in (
        ("Features", 0 if features is None else features.shape[1]),
        ("In the test file", dataset.in_test_file.sum()),
        ("Not tagged yet", (~dataset.tagged).sum()),
    ):
        figures |= {title: f"{count:,}"} if count else {}
    for column, (title, value) in zip(st.columns(6), figures.items(), strict=False):
        column.metric(title, value)


def how_it_was_read(dataset: Dataset) -> None:
    phrases = describe_reading(dataset.reading).items()
    left, right = st.columns(2)
    left.markdown("  \n".join(f"**{heading}** {plain(phrase)}" for heading, phrase in phrases))
    right.caption("  \n".join(plain(for_the_page(note)) for note in dataset.notes))


def details(dataset: Dataset, data_id: str) -> None:
    """Only the open tab is drawn."""
    views: dict[str, Callable[[], object]] = {
        "Preview": lambda: _rows(dataset, np.arange(len(dataset))),
        "Labels": lambda: _labels(dataset),
        "Co-occurrence": lambda: chart(
            plots.cooccurrence_figure(dataset), "co-occurrence", "Labels that occur together"
        ),
        "Split": lambda: _split(dataset, data_id),
        "Health": lambda: _health(dataset, data_id, _findings(data_id, dataset)),
    }
    tabs = st.tabs(list(views), key="data_view", on_change="rerun")
    for tab, draw in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab, shell.refusals():
                draw()


def _rows(dataset: Dataset, rows: np.ndarray) -> None:
    columns = preview_columns(dataset, rows[:_SHOWN_ROWS])
    widths = {"Row": 60, "File": 80, "Text": 560, "Labels": 260}
    config = {name: st.column_config.Column(width=width) for name, width in widths.items()}
    st.dataframe(
        columns, hide_index=True, column_config=config, height=min(318, 38 + 35 * len(rows))
    )
    if len(rows) > _SHOWN_ROWS:
        st.caption(f"The first {_SHOWN_ROWS} of {len(rows):,} rows.")


def _labels(dataset: Dataset) -> None:
    left, right = st.columns([3, 2])
    with left:
        chart(plots.label_counts_figure(dataset), "label-counts", "Documents with each label")
    with right:
        chart(plots.labels_per_document_figure(dataset), "label-sets", "Labels on each document")
    if len(dataset.label_names) > plots.MOST_LABELS:
        counts = {"Label": dataset.label_names, "Documents": label_counts(dataset)}
        right.dataframe(counts, hide_index=True, height=283)


def _split(dataset: Dataset, data_id: str) -> None:
    settings = state.draft_settings()
    split = _split_rows(data_id, settings.model_dump_json(), dataset, settings)
    chart(plots.split_figure(dataset, split), "split", "The rows in each part")
    if dataset.dates is not None:
        how = f"The latest rows by {plain(dataset.reading.date_column)} are held out"
    else:
        how = (
            "The last rows are held out"
            if settings.split.keep_order
            else "Rows are held out at random"
        )
    together = "copies of a document" + (
        " and each group's rows" if dataset.groups is not None else ""
    )
    st.markdown(
        "The model learns from the training rows, is tuned on the validation rows, and is checked "
        f"once on the test rows. {how}; {together} stay in one part."
        + (" The training and validation rows take turns." if len(split.folds) > 1 else "")
    )
    shell.link("Configure", "Change the shares")


def health_in_brief(dataset: Dataset, data_id: str) -> None:
    findings = _findings(data_id, dataset)
    if findings:
        titles = "; ".join(finding.title for finding in findings)
        grave = any(finding.kind in ("leak", "shared") for finding in findings)
        (st.warning if grave else st.info)(f"See **Health** below: {plain(titles)}.")


def _health(dataset: Dataset, data_id: str, findings: list[Finding]) -> None:
    last = uploads().mended.get(data_id)
    if last and state.workspace().has_dataset(last.source):
        st.button(
            "Undo the last remedy",
            icon=":material/undo:",
            on_click=state.select_data,
            args=(last.source,),
        )
    if not findings:
        st.success("No repeated, shared or empty documents, rare labels or give-away features.")
    for finding in findings:
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(
                    f"**{plain(finding.title)}**  \n{plain(finding.detail)}", width="stretch"
                )
                pressed = finding.remedy and st.button(
                    plain(finding.remedy), key=f"mend_{finding.kind}"
                )
            if pressed and finding.mend:
                with shell.refusals():
                    uploads().keep_mended(data_id, finding.kind, finding.mend())
                    st.rerun()
            if len(finding.rows):
                with st.expander(f"Show the rows ({len(finding.rows):,})"):
                    _rows(dataset, finding.rows)


@st.cache_resource(max_entries=4, show_spinner="Checking the data…")
def _findings(data_id: str, _dataset: Dataset) -> list[Finding]:
    return check_health(_dataset)


@st.cache_resource(max_entries=8, show_spinner=False)
def _split_rows(data_id: str, settings_json: str, _dataset: Dataset, _settings: Settings) -> Split:
    from mlc_core.models.auto import resolve

    return split_rows(_dataset, resolve(_dataset, _settings).split, _settings.seed)
