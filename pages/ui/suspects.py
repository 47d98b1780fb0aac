"""Review the labels that a cross-validation disputes."""

from functools import partial

import numpy as np
import streamlit as st

from mlc_core.evaluation import corrections, documents
from mlc_core.evaluation.corrections import Verdicts, verdict_key
from mlc_core.evaluation.suspects import MAX_SUSPECTS, Suspects
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.runs import queue
from pages.ui import document_query as query
from pages.ui import shell, state
from pages.ui.jobs import follow_job
from pages.ui.text import percent, plain
from pages.ui.widgets import following

PAGE_SIZE = 10
KINDS = {"remove": "Labels to remove", "add": "Labels to add"}
_VERDICTS = {"Accept": True, "Reject": False}


def review(run: Run, point: OperatingPoint) -> None:
    workspace, run_id = state.run_workspace(), state.current_run_id() or ""
    suspects = workspace.open_suspects(run_id)
    if suspects is None:
        _invitation(run_id)
        return
    if suspects.judged < suspects.eligible:
        st.warning(
            f"Only a random sample was judged: {suspects.judged:,} of {suspects.eligible:,} rows."
        )
    if not len(suspects):
        st.success(f"The cross-validation disputes no label in {suspects.judged:,} rows.")
        return
    verdicts = workspace.note(run_id, "verdicts", {})
    _outcome(run, suspects, verdicts)

    kind = query.choice("kind", KINDS)
    places = corrections.shortlist(suspects, query.label(run), kind == "remove" if kind else None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        query.label_box(run, "Label", width=240)
        st.selectbox(
            "Kind",
            list(KINDS),
            index=None,
            format_func=KINDS.__getitem__,
            placeholder="Add or remove",
            width=190,
            **query.widget("kind", kind),
        )
        st.space("stretch")
        query.pager(len(places), PAGE_SIZE)
    shown = places[query.current_page(len(places), PAGE_SIZE)]
    if not len(shown):
        st.info("No suspect fits. Choose another label or kind.")
        return
    _cards(run, suspects, shown, verdicts)
    undecided = [key for at in shown if (key := verdict_key(suspects, at)) not in verdicts]
    st.button(
        "Accept the rest of this page",
        disabled=not undecided or state.read_only(),
        on_click=_decide,
        args=(undecided, True),
    )


def _invitation(run_id: str) -> None:
    st.markdown(
        "Wrong labels in the training data hold a model back. A cross-validation finds those of "
        "your labels that the model most confidently disputes, and no model judges a row that it "
        "trained on. It takes several times as long as training. Your upload and the test rows "
        "never change."
    )
    workspace = state.run_workspace()
    if follow_job(workspace, run_id, "suspects").state == "none":
        st.button(
            "Find suspect labels",
            type="primary",
            icon=":material/search:",
            disabled=state.read_only(),
            help="Copy the run to your workspace first." if state.read_only() else None,
            on_click=queue.start,
            args=(workspace, run_id, "suspects"),
        )


def _outcome(run: Run, suspects: Suspects, verdicts: Verdicts) -> None:
    accepted = sum(verdicts.values())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{len(suspects):,}**{' or more' * (len(suspects) == MAX_SUSPECTS)} suspects in "
            f"{suspects.judged:,} rows: {accepted:,} accepted, "
            f"{len(verdicts) - accepted:,} rejected."
        )
        st.space("stretch")
        st.download_button(
            "Download the corrected file",
            lambda: corrections.corrected_file(run, suspects, verdicts),
            "corrected.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
            disabled=not accepted,
        )
        wants_training = st.button(
            "Train on the corrections",
            type="primary",
            help="A new run with the same settings and test rows. Compare the two on those: the "
            "corrections side with the model, so they flatter its validation figures.",
            disabled=not accepted or state.read_only(),
        )
    st.caption(
        "The most doubtful come first; further down, the model is wrong more often than the label. "
        "Accept makes the change in a copy of the data; Reject keeps the label as it is."
    )
    if wants_training:
        with shell.refusals():
            workspace = state.workspace()
            data_id = workspace.save_dataset(corrections.corrected_dataset(run, suspects, verdicts))
            state.select_run(queue.train(workspace, data_id, run.settings))
            shell.go("Train")


def _cards(run: Run, suspects: Suspects, shown: np.ndarray, verdicts: Verdicts) -> None:
    rows = suspects.rows[shown]
    texts = documents.previews(run.dataset, rows)
    labels = map("; ".join, documents.true_labels(run.dataset, rows))
    for place, row, text, own in zip(shown, rows, texts, labels, strict=True):
        key, name = verdict_key(suspects, place), run.label_names[suspects.labels[place]]
        with st.container(border=True, key=f"suspect-{place}"):
            about, choice = st.columns([2.8, 1], vertical_alignment="center")
            with about.container(gap="xxsmall"):
                st.markdown(
                    f"{'Remove' if suspects.given[place] else 'Add'} **{plain(name, 80)}**? "
                    f":gray[The cross-validation scores it {_chance(suspects.scores[place])}.]"
                )
                st.text(text)
                st.caption(f"Document {row + 1:,}, labelled {plain(own, 300) or 'with nothing'}")
            with choice.container(
                horizontal=True, horizontal_alignment="right", vertical_alignment="center"
            ):
                current = next((t for t, v in _VERDICTS.items() if v == verdicts.get(key)), None)
                st.segmented_control(
                    "Verdict",
                    list(_VERDICTS),
                    label_visibility="collapsed",
                    disabled=state.read_only(),
                    **following(f"verdict-{key}", current, partial(_choose, key)),
                )
                st.button("Open", f"open-{key}", on_click=query.open_row, args=(row, name))


def _chance(probability: float) -> str:
    if probability < 0.001:
        return "less than 0.1%"
    return "more than 99.9%" if probability > 0.999 else percent(probability)


def _choose(key: str, title: str | None) -> None:
    _decide([key], _VERDICTS.get(title or ""))


def _decide(keys: list[str], verdict: bool | None) -> None:
    """Read afresh, since another tab may have added verdicts. None takes one back."""
    workspace, run_id = state.run_workspace(), state.current_run_id() or ""
    verdicts = workspace.note(run_id, "verdicts", {}) | dict.fromkeys(keys, verdict)
    workspace.save_note(run_id, "verdicts", {k: v for k, v in verdicts.items() if v is not None})
