"""How each member arrives at one document's scores."""

import numpy as np
import streamlit as st

from mlc_core.evaluation import glossary
from mlc_core.evaluation.contributions import Explanation
from mlc_core.evaluation.scored import Scored
from mlc_core.models.run import Run
from mlc_core.models.stacking import Mix
from mlc_core.plots.documents import shares_figure
from pages.ui.chart import chart
from pages.ui.text import plain

WORDS_SHOWN = 12
_SUMMANDS = {
    "Base": "Where the member starts, before any word or feature counts.",
    "+ Rest": "What the listed shares leave unexplained.",
}
METHODS = {"weights": "Exact", "votes": "Exact, for these neighbours", "left out": "Approximate"}


def member_scores(run: Run, scored: Scored, label: int, explanation: Explanation) -> None:
    section = st.expander("Each member's score", key="documents-members", on_change="rerun")
    if not section.open:
        return
    members, unit = explanation.members, "Words" if explanation.units.text else "Features"
    with section:
        st.markdown(
            f"How each member arrives at its score for **{plain(run.label_names[label])}**:"
        )
        numbers = {
            "Score": [scored.members[name][label] for name in members],
            "Base": [member.base for member in members.values()],
            f"+ {unit}": [member.shares.sum() for member in members.values()],
            "+ Rest": [member.rest for member in members.values()],
            "= Sum": [member.total for member in members.values()],
        }
        # Adding 0 turns −0 into 0.
        numbers = {name: list(np.round(values, 3) + 0) for name, values in numbers.items()}
        if not any(numbers["+ Rest"]):
            del numbers["+ Rest"]
        st.dataframe(
            {
                "Member": list(members),
                **numbers,
                "The sum is": [
                    "The logit" if m.is_logit else "The score" for m in members.values()
                ],
                "Shares": [METHODS[member.method] for member in members.values()],
            },
            hide_index=True,
            height="content",
            column_config={
                name: st.column_config.NumberColumn(format="%.3f", help=_SUMMANDS.get(name))
                for name in numbers
            }
            | {"The sum is": st.column_config.TextColumn(help=glossary.LOGIT)},
        )
        st.caption(approximations(scored, explanation))
        name = st.selectbox("Strongest contributions of", list(members), width=360)
        strongest = explanation.strongest(members[name].shares, WORDS_SHOWN)
        x_title = f"Contribution to its {'logit' if members[name].is_logit else 'score'}"
        chart(shares_figure(strongest, x_title, unit[:-1]), "member-words", "A member's words")

        shown = scored.leading()
        scores = {"Combined": scored.scores, **{name: scored.members[name] for name in members}}
        st.markdown("The members' scores for the leading labels:")
        st.dataframe(
            {"Label": [run.label_names[at] for at in shown]}
            | {name: values[shown] for name, values in scores.items()},
            hide_index=True,
            height="content",
            column_config=dict.fromkeys(scores, st.column_config.NumberColumn(format="%.3f")),
        )


def approximations(scored: Scored, explanation: Explanation) -> str:
    notes = []
    if rough := [name for name, m in explanation.members.items() if m.method == "left out"]:
        notes.append(
            f"The score of {', '.join(map(plain, rough))} is no sum over words or features. A "
            "share there is how far it falls when that word is left out, or that feature is set to "
            "its mean (a few at a time in a long document); the rest is what these falls miss."
        )
    if isinstance(scored.model.combiner, Mix):
        notes.append("The colours add up the members' shares by their weights in the combiner.")
    else:
        notes.append(
            f"{glossary.STACKER} This run's also weighs the other labels, so the colours "
            "approximate it by the plain mean of the members' shares."
        )
    return " ".join(notes)
