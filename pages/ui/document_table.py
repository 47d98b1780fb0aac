"""A table of documents. Its cells are HTML, since a data frame would cut texts and labels off."""

from collections.abc import Mapping, Sequence

import numpy as np
import streamlit as st

from mlc_core.evaluation.documents import previews, true_labels
from mlc_core.models.run import Run
from mlc_core.plots.markup import found_in, label_chips
from pages.ui import document_query as query

CHARACTERS_SHOWN, LABEL_CHARACTERS = 200, 70
_STYLE = """<style>
[class*="st-key-document-line-"] { border-top: 1px solid #8a8a8a40; padding: 0.55rem 0; }
.document-cells { display: grid; grid-template-columns: 4.2rem 1fr 1fr 3rem; gap: 1rem;
  --chip-width: 20rem;
  align-items: center; font-size: 0.93rem; overflow-wrap: anywhere; }
.document-cells > :first-child, .document-titles .document-cells > * { opacity: 0.7; }
.document-cells > :last-child { justify-self: end; white-space: nowrap; }
.document-titles { margin-right: calc(64px + 1rem); padding-bottom: 0.3rem; }
</style>"""


def documents_table(
    run: Run,
    rows: np.ndarray,
    labels: Sequence[Mapping[str, Sequence[str]]],
    figure: tuple[str, np.ndarray],
    terms: Sequence[str] = (),
    parts: Sequence[str] | None = None,
) -> None:
    """labels: for each row, its label names by outcome. figure: the last column and its title."""
    title, values = figure
    texts = previews(run.dataset, rows, CHARACTERS_SHOWN, terms)
    st.html(_STYLE)
    with st.container(gap=None, key="documents-table"):
        st.html(f'<div class="document-titles">{_cells("No.", "Document", "Labels", title)}</div>')
        for line, row in enumerate(rows):
            number = f"{row + 1:,}" + (f"<br><small>{parts[line]}</small>" if parts else "")
            chips = label_chips(labels[line], LABEL_CHARACTERS)
            with st.container(
                horizontal=True,
                wrap=False,
                vertical_alignment="center",
                key=f"document-line-{line}",
            ):
                st.html(_cells(number, found_in(texts[line], terms), chips, f"{values[line]:z.2f}"))
                st.button("Open", f"open-{row}", on_click=query.open_row, args=[row], width=64)


def similar_documents(run: Run, rows: np.ndarray, cosines: np.ndarray) -> None:
    labels = [{"true": names} for names in true_labels(run.dataset, rows)]
    documents_table(run, rows, labels, ("Similarity", cosines))


def _cells(*cells: str) -> str:
    joined = "".join(f'<div dir="auto">{cell}</div>' for cell in cells)
    return f'<div class="document-cells">{joined}</div>'
