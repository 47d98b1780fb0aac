"""One document: its labels, its words, its scores and its neighbours."""

from typing import Any

import numpy as np
import streamlit as st

from mlc_core.evaluation import selection
from mlc_core.evaluation.contributions import CHARACTERS_EXPLAINED, Explanation, explain
from mlc_core.evaluation.nearest import NeighbourIndex
from mlc_core.evaluation.scored import Scored, cuts, score_row, score_text
from mlc_core.evaluation.wording import describe_rule
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.models.stacking import Mix
from mlc_core.plots.documents import scores_figure, shares_figure
from mlc_core.plots.markup import highlight_key, highlighted, label_chips
from pages.ui import document_query as query
from pages.ui import state
from pages.ui.chart import chart
from pages.ui.document_list import PAGE_SIZE
from pages.ui.document_members import WORDS_SHOWN, approximations, member_scores
from pages.ui.document_table import similar_documents
from pages.ui.text import plain
from pages.ui.widgets import following

NEIGHBOURS_SHOWN = 5
LONGEST_TEXT = 200_000
PART_NOTES = {
    "validation": "A validation row, scored by a fit that did not learn from it.",
    "test": "A test row, scored by the final model.",
    "training": "A training row: the model learned from it, so its scores are too good.",
    "untagged": "Not tagged yet; scored by the final model.",
    "unused": "Left out of training; scored by the final model.",
}


def stored_row(run: Run, point: OperatingPoint, row: int, listed: np.ndarray | None) -> None:
    """`listed` are the rows that Previous and Next step through."""
    _heading(run, row, listed)
    scored = original = score_row(run, point, row)
    texts, key = original.document.texts, f"documents-edit-{state.current_run_id()}-{row}"
    text = None if texts is None else texts[0].as_py()
    edited = st.session_state.get(key, text)
    if edited != text and len(edited) <= LONGEST_TEXT:
        scored = original.with_text(edited)
    before = None if scored is original else original

    left, label, explanation = _labels_and_words(run, scored, before)
    if text is not None and len(text) <= LONGEST_TEXT:
        with left.expander("Edit the text", icon=":material/edit:", key="documents-editor"):
            st.session_state.setdefault(key, text)
            _text_box("Text", key, label_visibility="collapsed")
            with st.container(horizontal=True, vertical_alignment="center"):
                _predict_button()
                restore = st.session_state.update
                st.button("Undo", disabled=edited == text, on_click=restore, args=[{key: text}])
                st.caption("The data set is not changed.")
    member_scores(run, scored, label, explanation)
    _neighbours(run, scored, row)


def typed_text(run: Run, point: OperatingPoint) -> None:
    text = _text_box(
        "Type or paste a text",
        "documents-typed",
        placeholder="The final model labels it, and shows which words decided.",
        persist_state="session",
    )
    _predict_button()
    if run.dataset.documents.features is not None:
        st.caption("The model also reads numeric columns, which count as missing here.")
    if text.strip():
        scored = score_text(run, point, text)
        _, label, explanation = _labels_and_words(run, scored, None)
        member_scores(run, scored, label, explanation)
        _neighbours(run, scored, None)


def _text_box(title: str, key: str, **options: Any) -> str:
    text = st.text_area(title, key=key, height="content", **options) or ""
    if len(text) > LONGEST_TEXT:
        st.error(f"A text here can have {LONGEST_TEXT:,} characters; label longer ones on Predict.")
        return ""
    return text


def _predict_button() -> None:
    """A click only leaves the text box, which is what sends the text."""
    st.button("Predict", type="primary")


def _heading(run: Run, row: int, listed: np.ndarray | None) -> None:
    places = [] if listed is None else np.flatnonzero(listed == row).tolist()

    def step(to: int) -> None:
        assert listed is not None
        query.put(row=listed[to], words=None, page=to // PAGE_SIZE + 1)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Back", icon=":material/arrow_back:", on_click=lambda: query.put(row=None, words=None)
        )
        st.subheader(f"Document {row + 1:,}", anchor=False, width="content")
        st.space("stretch")
        if listed is not None and len(places):
            place = int(places[0])
            st.caption(f"{place + 1:,} of {len(listed):,} in the list", width="content")
            st.button("Previous", disabled=place == 0, on_click=step, args=[place - 1])
            st.button("Next", disabled=place == len(listed) - 1, on_click=step, args=[place + 1])
    dataset = run.dataset
    ids = [
        f"{plain(name, 30)}: {plain(dataset.columns[name][row].as_py(), 60)}."
        for name in dataset.reading.id_columns
        if name in dataset.columns
    ]
    st.caption(" ".join([PART_NOTES[selection.PARTS[selection.part_numbers(run)[row]]], *ids]))


def _labels_and_words(
    run: Run, scored: Scored, before: Scored | None
) -> tuple[st.delta_generator.DeltaGenerator, int, Explanation]:
    """Returns the words' column, the label that they are coloured for, and its explanation."""
    names, outcomes = np.array(run.label_names, object), scored.outcomes
    chosen = query.label(run, "words"), query.label(run) if scored.truth is not None else None
    label = next((at for at in chosen if at is not None), (before or scored).most_interesting())
    explanation = explain(scored.model, scored.document, label)
    shown = scored.worth_showing(label, before)

    with st.container(key="document-labels", gap="xsmall"):
        if scored.truth is not None:
            true = names[scored.truth].tolist()
            st.html(label_chips({"true": true}) if true else "<p><b>True</b> no label</p>")
        kinds = "right", "missed", "extra", "predicted"
        st.html(label_chips({kind: names[outcomes == kind].tolist() for kind in kinds}))
        if not scored.predicted.any():
            st.markdown("No label is predicted.")

    left, right = st.columns([1.1, 1], gap="medium")
    with left:
        _label_choice(run, shown, label)
        with st.container(border=True, key="document-words"):
            _words(scored, explanation)
        # Always drawn, so that the editor below keeps its place and its focus.
        with st.container(key="document-change"):
            if before:
                st.info(_change(run, before, scored, label))
    with right:
        chart(scores_figure(scored, shown, before), "document-scores", "The labels' scores")
        st.caption(_rule_sentence(run, scored, label))
    return left, label, explanation


def _label_choice(run: Run, shown: np.ndarray, label: int) -> None:
    """The labels that matter to this document come first."""
    names = run.label_names
    st.selectbox(
        "Explain the label",
        list(dict.fromkeys([*(names[at] for at in shown), *names])),
        **following("documents-words", names[label], lambda name: query.put(words=name)),
    )


def _words(scored: Scored, explanation: Explanation) -> None:
    units = explanation.units
    if scored.document.texts is not None:
        st.html(highlighted(units, explanation.combined))
        st.html(highlight_key())
    if len(units.text) > CHARACTERS_EXPLAINED:
        st.caption(f"The first {CHARACTERS_EXPLAINED:,} characters are shown; all were scored.")
    if len(units.values):
        strongest = explanation.strongest(explanation.combined, WORDS_SHOWN)
        figure = shares_figure(strongest, "Contribution to the score", "Feature")
        chart(figure, "document-features", "The features that matter most")
    rough = any(member.method == "left out" for member in explanation.members.values())
    if rough or not isinstance(scored.model.combiner, Mix):
        st.caption("These shares are approximate.", help=approximations(scored, explanation))


def _change(run: Run, before: Scored, after: Scored, label: int) -> str:
    def listed(labels: np.ndarray) -> str:
        return ", ".join(f"**{plain(run.label_names[at], 60)}**" for at in labels)

    gained, lost = map(listed, after.gained_and_lost(before))
    changes = [f"adds {gained}"] * bool(gained) + [f"drops {lost}"] * bool(lost)
    return (
        f"Your edit {' and '.join(changes) or 'leaves the predicted labels as they were'}. "
        f"The score of {plain(run.label_names[label], 60)} goes from {before.scores[label]:z.2f} "
        f"to {after.scores[label]:z.2f}."
    )


def _rule_sentence(run: Run, scored: Scored, label: int) -> str:
    decision, outcome = scored.model.decision, scored.outcomes[label]
    (cut,) = cuts(decision, scored.scores, np.array([label]))
    if not decision.learnable[label]:
        needs = "is never given, as no training row has it"
    elif np.isnan(cut):
        needs = f"is {'always' if scored.predicted[label] else 'never'} given"
    else:
        needs = f"needs {cut:z.3f}"
    return (
        f"**{plain(run.label_names[label], 60)}** {f'({outcome}) ' * bool(outcome)}"
        f"scores {scored.scores[label]:z.3f} and {needs}. "
        f"{describe_rule(decision.rule, decision.p)}. A tick is the score that a label "
        "needs while the others keep theirs."
    )


def _neighbours(run: Run, scored: Scored, row: int | None) -> None:
    section = st.expander("Nearest training documents", key="documents-near", on_change="rerun")
    if not section.open:
        return
    with section:
        index = NeighbourIndex.for_row(run, row)
        rows, cosines = index.nearest(scored.document, NEIGHBOURS_SHOWN, row)
        if not len(rows):
            st.caption("No training document has anything in common with this one.")
            return
        similar_documents(run, rows, cosines)
        if len(index.rows) < index.fitted:
            st.caption(f"Searched {len(index.rows):,} of the {index.fitted:,} training rows.")
