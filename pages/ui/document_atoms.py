"""The atom browser."""

import numpy as np
import streamlit as st

from mlc_core.evaluation.atoms import Atoms, describe_atoms
from mlc_core.evaluation.memory import remember
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.plots.documents import shares_figure
from pages.ui import document_query as query
from pages.ui.chart import chart
from pages.ui.document_table import similar_documents

PAGE_SIZE = 10


def browse(run: Run, point: OperatingPoint) -> None:
    with st.spinner("Reading the dictionary"):
        atoms = remember(run, "atoms", lambda: describe_atoms(run))
    unit = "Feature" if run.dataset.documents.texts is None else "Word"
    layers = run.resolved.dictionary.layers if run.resolved.dictionary else 1
    st.caption(
        f"An atom is a typical document that the dictionary learned without labels; it has "
        f"{len(atoms.sizes):,}{' in its first layer' * (layers > 1)}. Click one to open it."
        + f" Documents come from {atoms.sampled:,} of the {atoms.fitted:,} training rows."
        * (atoms.sampled < atoms.fitted)
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = st.text_input(unit, width=200, **query.widget("word", query.text("word")))
        query.label_box(run, "Label", width=260)
        found = atoms.find(search, query.label(run))
        st.space("stretch")
        query.pager(len(found), PAGE_SIZE)
    if not len(found):
        st.info("No atom fits. Try another word or label.")
        return
    shown = found[query.current_page(len(found), PAGE_SIZE)]
    opened = query.number("atom", len(atoms.sizes))
    atom = opened if opened is not None and opened in shown else int(shown[0])

    left, right = st.columns([1.35, 1], gap="medium")
    with left:
        _table(run, atoms, shown, unit)
    with right:
        st.subheader(f"Atom {atom + 1:,}", anchor=False)
        words = list(zip(atoms.words[atom], atoms.weights[atom], strict=True))
        chart(shares_figure(words, "Weight in the atom", unit), "atom-words", "The atom's words")
    _documents(run, atoms, atom)


def _table(run: Run, atoms: Atoms, shown: np.ndarray, unit: str) -> None:
    # A new key for other lines, or the selection would stay on a line that is no longer open.
    key = f"atoms-{hash(tuple(shown))}"

    def clicked() -> None:
        if cells := st.session_state[key]["selection"]["cells"]:
            query.put(atom=shown[cells[0][0]])

    st.dataframe(
        {
            "Atom": shown + 1,
            f"{unit}s": [", ".join(words[:4]) for words in atoms.words[shown]],
            "Top label": [_labels(run, atoms, atom, 1) for atom in shown],
            "Size": atoms.sizes[shown],
        },
        hide_index=True,
        key=key,
        on_select=clicked,
        selection_mode="single-cell",
        column_config={
            "Size": st.column_config.Column(help="The documents whose nearest atom it is.")
        },
    )


def _labels(run: Run, atoms: Atoms, atom: int, count: int) -> str:
    pairs = atoms.top_labels(atom, count)
    return "; ".join(f"{run.label_names[label]} ({rows})" for label, rows in pairs)


def _documents(run: Run, atoms: Atoms, atom: int) -> None:
    exists = atoms.rows[atom] >= 0
    rows = atoms.rows[atom][exists]
    st.text(
        f"Labels of its {len(rows)} nearest documents: {_labels(run, atoms, atom, 6) or 'none'}"
    )
    similar_documents(run, rows, atoms.cosines[atom][exists])
