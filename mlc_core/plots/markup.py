"""Documents as HTML: tinted words, and labels as chips. Users' text is escaped here."""

import html
import re
from collections.abc import Mapping, Sequence

import numpy as np

from mlc_core.evaluation.contributions import CHARACTERS_EXPLAINED, Units
from mlc_core.plots import style
from mlc_core.plots.documents import OUTCOME_COLOURS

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
