"""A data set's labels and its split."""

import numpy as np
import plotly.graph_objects as go

from mlc_core.data.dataset import Dataset
from mlc_core.data.splits import Split
from mlc_core.data.summary import label_counts, labels_per_row
from mlc_core.evaluation.cooccurrence import cooccurrence
from mlc_core.plots import style

MOST_LABELS = 25
_BAR = style.SERIES[1]


def _commonest(dataset: Dataset, count: int) -> tuple[np.ndarray, list[str]]:
    chosen = np.argsort(-label_counts(dataset), kind="stable")[:count]
    return chosen, style.tick_names(dataset.label_names[at] for at in chosen)


def _title(title: str, dataset: Dataset) -> str:
    total = len(dataset.label_names)
    return title if total <= MOST_LABELS else f"{title}: the {MOST_LABELS} commonest of {total:,}"


def label_counts_figure(dataset: Dataset) -> go.Figure:
    chosen, names = _commonest(dataset, MOST_LABELS)
    title, height = _title("Labels", dataset), max(320, 130 + 20 * len(names))
    figure = style.base_figure("Documents", "Label", title=title, height=height)
    figure.add_bar(
        x=label_counts(dataset)[chosen],
        y=names,
        orientation="h",
        marker_color=_BAR,
        hovertemplate="%{y}: %{x:,}<extra></extra>",
    )
    return figure.update_yaxes(type="category", autorange="reversed", dtick=1)


def labels_per_document_figure(dataset: Dataset) -> go.Figure:
    counts = np.bincount(labels_per_row(dataset)[dataset.tagged])
    figure = style.base_figure(
        "Labels", "Tagged documents", title="Labels per document", height=320
    )
    figure.add_bar(
        x=np.arange(len(counts)),
        y=counts,
        marker_color=_BAR,
        hovertemplate="%{y:,} documents have %{x}<extra></extra>",
    )
    return figure.update_xaxes(dtick=max(1, len(counts) // 10))


def cooccurrence_figure(dataset: Dataset) -> go.Figure:
    """Each row shows the share of that label's documents that have the column's label too."""
    chosen, names = _commonest(dataset, MOST_LABELS)
    together, shares = cooccurrence(dataset.labels[:, chosen])
    title, height = _title("Labels that go together", dataset), 280 + 18 * len(names)
    figure = style.base_figure("… also have", "Documents with …", title=title, height=height)
    figure.add_heatmap(
        z=shares,
        x=names,
        y=names,
        customdata=together,
        zmin=0,
        colorscale=style.SEQUENTIAL,
        colorbar={"title": {"text": "Share"}, "tickformat": ".0%", "thickness": 12},
        hoverongaps=False,
        hovertemplate="%{z:.0%} of %{y} also have %{x} (%{customdata:,})<extra></extra>",
    )
    figure.update_xaxes(type="category", tickangle=-40, dtick=1, showgrid=False)
    return figure.update_yaxes(type="category", autorange="reversed", dtick=1, showgrid=False)


def split_figure(dataset: Dataset, split: Split) -> go.Figure:
    in_turns = len(split.folds) > 1
    parts = {
        "Training only" if in_turns else "Training": len(split.training),
        "Training and validation, in turns" if in_turns else "Validation": len(split.validation),
        "Test": len(split.test),
        "Not tagged yet": int((~dataset.tagged).sum()),
    }
    figure = style.base_figure(
        "Documents", "", height=150, barmode="stack", legend_traceorder="normal"
    )
    for (name, count), colour in zip(parts.items(), style.SERIES, strict=False):
        if count:
            label = f"{name}: {count:,}"
            figure.add_bar(
                x=[count], y=[0], orientation="h", name=label, marker_color=colour, hoverinfo="name"
            )
    return figure.update_layout(showlegend=True).update_yaxes(visible=False)
