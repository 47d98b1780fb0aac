"""Users' text as text, wherever Streamlit would read markup.

Markdown is read in titles, captions, alerts, `help`, and the labels of widgets, tabs, metrics,
radio buttons and pills. It is not read in `st.text`, `st.code`, data frames, or the options of a
select box. For Plotly, see `mlc_core.plots.style`.
"""

import re
from collections.abc import Iterable

from mlc_core.evaluation.glossary import explained

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# After unescaping, Streamlit still makes links, emoji, icons and arrows of these.
_REWRITTEN = re.compile(
    r":(?=[\w+/-]+:|//)|(?<=www)(?=\.)|(?=@)|[<-](?=[->])|[<>~](?==)", re.IGNORECASE
)
_WORD_JOINER = "\u2060"


def plain(text: object, limit: int | None = None) -> str:
    """Markdown that shows `text` literally, on one line, cut to `limit` characters."""
    line = " ".join(str(text).split())
    if limit is not None and len(line) > limit:
        line = line[: limit - 1] + "…"
    return _PUNCTUATION.sub(r"\\\g<0>", _REWRITTEN.sub(rf"\g<0>{_WORD_JOINER}", line))


def percent(share: float) -> str:
    """How every page writes precision, recall and F1: 0.8123 is "81.2%"."""
    return f"{share:.1%}"


def run_notes(notes: Iterable[str]) -> str:
    """A Markdown list of what a run chose."""
    return "\n".join(f"- {plain(explained(note))}" for note in notes)
