"""Pictures of documents: one document's scores and words, and the map of many."""

import html
import re
from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from mlc_core.evaluation.contributions import CHARACTERS_EXPLAINED, Units
from mlc_core.evaluation.document import Scored, cuts
from mlc_core.evaluation.document_map import DocumentMap
from mlc_core.plots import style

# A missed label costs recall and an extra one precision, so they take those colours.
OUTCOME_COLOURS = {
    "right": style.F1,
    "missed": style.RECALL,
    "extra": style.PRECISION,
    "missed and extra": style.SERIES[0],
    "predicted": style.SERIES[1],
    "": style.NEUTRAL,
}
# The scale never shrinks below this, so that trifles stay pale.
FAINTEST_SCALE = 0.02


def highlighted(units: Units, shares: np.ndarray) -> str:
    """HTML: the text with each token tinted by its share, and underlined if that is against."""
    shares = shares[: len(units.tokens)]
    scale = max(np.abs(shares).max(initial=0), FAINTEST_SCALE)
    pieces, written = [], 0
    for (_, start, end), share in zip(units.tokens, shares, strict=True):
        if abs(share) >= 0.04 * scale:
            look = _tint(share > 0, 0.08 + 0.52 * abs(share) / scale)
            word = html.escape(units.text[start:end])
            pieces.append(html.escape(units.text[written:start]))
            pieces.append(f'<mark style="{look}" title="{share:+.3f}">{word}</mark>')
            written = end
    pieces.append(html.escape(units.text[written:CHARACTERS_EXPLAINED]))
    return _paragraph("".join(pieces) + "…" * (len(units.text) > CHARACTERS_EXPLAINED))


def _paragraph(markup: str) -> str:
    look = "white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.8;max-height:22rem"
    return f'<div dir="auto" style="{look};font-size:1.1rem;overflow-y:auto">{markup}</div>'


def highlight_key() -> str:
    return (
        f'<small><span style="{_tint(True, 0.4)}">&nbsp;speaks for the label&nbsp;</span> &nbsp;'
        f'<span style="{_tint(False, 0.4)}">&nbsp;speaks against it&nbsp;</span></small>'
    )


def _tint(speaks_for: bool, opacity: float) -> str:
    ground = style.translucent(style.FOR if speaks_for else style.AGAINST, round(opacity, 2))
    line = "" if speaks_for else f";border-bottom:2px dotted {style.AGAINST}"
    return f"background:{ground};color:inherit;border-radius:3px;padding:1px 0{line}"


def label_chips(groups: Mapping[str, Sequence[str]], characters: int = 240) -> str:
    """HTML: each outcome that has labels, then their names; past `characters` they fold away."""
    lines = []
    for outcome, names in groups.items():
        if not names:
            continue
        chips = [_chip(name, OUTCOME_COLOURS.get(outcome, style.NEUTRAL)) for name in names]
        shown = max(1, int(np.sum(np.cumsum([len(name) + 3 for name in names]) <= characters)))
        if folded := chips[shown:]:
            more = f'<summary style="cursor:pointer">{len(folded):,} more</summary>'
            chips[shown:] = [f'<details style="display:inline">{more}{" ".join(folded)}</details>']
        lines.append(
            f'<div style="min-width:0"><b>{outcome.capitalize()}</b> {" ".join(chips)}</div>'
        )
    return f'<div style="display:flex;flex-wrap:wrap;gap:2px 1rem">{"".join(lines)}</div>'


def _chip(name: str, colour: str) -> str:
    look = (
        f"background:{style.translucent(colour, 0.28)};border-radius:0.7rem;padding:0 8px;"
        "display:inline-block;vertical-align:middle;margin:1px 0;max-width:var(--chip-width,32rem);"
        "overflow:hidden;text-overflow:ellipsis;white-space:nowrap"
    )
    return f'<span style="{look}" title="{html.escape(name)}">{html.escape(name)}</span>'


def found_in(line: str, terms: Sequence[str]) -> str:
    """HTML: the line with the searched terms in bold."""
    if not terms:
        return html.escape(line)
    pieces = re.split(f"({'|'.join(map(re.escape, terms))})", line, flags=re.IGNORECASE)
    return "".join(
        f"<b>{html.escape(piece)}</b>" if at % 2 else html.escape(piece)
        for at, piece in enumerate(pieces)
    )


def scores_figure(scored: Scored, labels: np.ndarray, before: Scored | None = None) -> go.Figure:
    """A bar for each label, and a tick at the score that the rule asks of it."""
    names = np.array(style.tick_names((scored.model.label_names[at] for at in labels), 24))
    scores, outcomes = scored.scores[labels], scored.outcomes[labels]
    needed = cuts(scored.model.decision, scored.scores, labels)
    figure = style.base_figure("Score", "Label", height=120 + 26 * len(labels), barmode="overlay")
    for outcome, colour in OUTCOME_COLOURS.items():
        if (inside := outcomes == outcome).any():
            figure.add_bar(
                x=scores[inside],
                y=names[inside],
                orientation="h",
                name=outcome.capitalize() or "Not given",
                showlegend=bool(outcome),
                marker_color=colour,
                hovertemplate="%{y}: %{x:.3f}",
            )
    marks = [("Rule's cut", needed, "line-ns", style.CHOSEN)]
    if before:
        marks.append(("Before the edit", before.scores[labels], "circle-open", style.NEUTRAL))
    for name, values, symbol, colour in marks:
        line = {"width": 2.5, "color": colour}
        size = 17 if symbol == "line-ns" else 9
        figure.add_scatter(
            x=values,
            y=names,
            mode="markers",
            name=name,
            marker={"symbol": symbol, "size": size, "color": colour, "line": line},
            hovertemplate="%{y}: %{x:.3f}",
        )
    shown = np.r_[0, 1, scores, np.nan_to_num(needed)]
    return figure.update_layout(
        xaxis={"range": [shown.min() - 0.02, shown.max() + 0.02], "fixedrange": True},
        yaxis=_downwards(names),
    )


def shares_figure(shares: Sequence[tuple[str, float]], x_title: str, y_title: str) -> go.Figure:
    names = style.tick_names((name for name, _ in shares), 46)
    values = np.array([value for _, value in shares])
    figure = style.base_figure(x_title, y_title, height=80 + 24 * max(len(shares), 3))
    figure.add_bar(
        x=values,
        y=names,
        orientation="h",
        marker_color=np.where(values > 0, style.FOR, style.AGAINST),
        hovertemplate="%{y}: %{x:+.3~g}<extra></extra>",
    )
    return figure.update_layout(yaxis=_downwards(names), xaxis_fixedrange=True, margin_t=8)


def _downwards(names: Sequence[str] | np.ndarray) -> dict[str, object]:
    return {"type": "category", "categoryarray": list(names)[::-1], "dtick": 1, "fixedrange": True}


def map_figure(
    drawn: DocumentMap,
    groups: Sequence[tuple[str, str, np.ndarray]],
    wanted: np.ndarray,
    previews: Sequence[str],
) -> go.Figure:
    """`groups` are (name, colour, which points); points that are not `wanted` are faint.

    A point's custom data is its row in the data set.
    """
    axis = {"showticklabels": False, "showgrid": False}
    figure = style.base_figure(
        "Map x (no unit)", "Map y (no unit)", height=460, dragmode="lasso", xaxis=axis, yaxis=axis
    )
    grouped = np.any([np.zeros_like(wanted), *(inside for _, _, inside in groups)], axis=0)
    layers = [
        ("Filtered out", style.translucent(style.NEUTRAL, 0.2), ~wanted),
        ("Other", style.translucent(style.NEUTRAL, 0.45), wanted & ~grouped),
        *((name, colour, wanted & inside) for name, colour, inside in groups),
    ]
    hovers = np.array([style.escape(line) for line in previews], object)
    names = style.tick_names(name for name, _, _ in layers)
    for name, (_, colour, inside) in zip(names, layers, strict=True):
        if inside.any():
            figure.add_scatter(
                x=drawn.places[inside, 0],
                y=drawn.places[inside, 1],
                customdata=drawn.rows[inside].tolist(),
                hovertext=hovers[inside],
                hoverinfo="text+name",
                mode="markers",
                name=name,
                marker={"color": colour, "size": 5 if len(wanted) > 1000 else 8},
            )
    return figure.update_layout(
        showlegend=True, legend_itemsizing="constant", modebar_orientation="v"
    )
