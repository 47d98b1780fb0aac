"""Lessons 3 to 6: the dictionary method."""

from typing import Any

import streamlit as st

from mlc_core.evaluation.lessons import dictionary
from mlc_core.evaluation.wording import penalty_name
from mlc_core.models.settings import preset
from mlc_core.plots.lessons import dictionary as plots
from pages.ui.lesson_parts import IN_THE_URL, Carry, Lesson, message_choice, plot
from pages.ui.text import percent

# While the atoms play, the iteration that was shown last.
_PLAYING = "_atoms-playing"
_SECONDS_AN_ITERATION = 0.7


def _carry(words: str, **changes: Any) -> Carry:
    settings = preset("dictionary").changed({"dictionary": changes})
    return Carry(f"the dictionary method, with {words}", settings)


def _epsilon() -> Carry:
    left, right = st.columns(2, gap="medium")
    row = message_choice(left)
    epsilon = right.select_slider(
        "ε", dictionary.EPSILONS, 0.01, format_func="{:g}".format, key="epsilon", **IN_THE_URL
    )
    result = dictionary.standardised(row, epsilon)
    left, right = st.columns(2, gap="medium")
    plot(plots.message_words_figure(result), "message", left)
    plot(plots.vocabulary_figure(result), "vocabulary", right)
    return _carry(f"ε = {epsilon:g}", epsilon=epsilon)


def _pipeline() -> Carry:
    left, right = st.columns([2, 1], gap="medium")
    row = message_choice(left)
    k = right.select_slider("k, PCA dimensions", dictionary.KS, 50, key="k", **IN_THE_URL)
    stages = dictionary.stages(row, k)
    figures = [*plots.stage_figures(stages), plots.rebuilt_figure(stages)]
    for number, cell in enumerate([*st.columns(3), *st.columns(3)]):
        plot(figures[number], f"stage-{number}", cell)
    st.caption(
        f"{k} of {len(stages.words)} directions keep {percent(stages.kept_variance[k - 1])} of "
        "the variance of all the messages."
    )
    return _carry(f"k = {k}", k=k)


def _atoms() -> Carry:
    left, right = st.columns([3, 2], gap="medium")
    d = left.slider("d, atoms", 1, 8, 5, key="d", **IN_THE_URL)
    q = right.radio("q, atoms a point may mix", (1, 2), horizontal=True, key="q", **IN_THE_URL)
    playing = _PLAYING in st.session_state
    st.fragment(_iterations, run_every=_SECONDS_AN_ITERATION if playing else None)(d, q)
    return _carry(f"d = {d} and q = {q}; real data needs many more atoms", d=d, q=q)


def _iterations(d: int, q: int) -> None:
    session = st.session_state
    if _PLAYING in session:
        session[_PLAYING] += 1
        if session[_PLAYING] > dictionary.ITERATIONS:
            del session[_PLAYING]
            st.rerun()
        session["iteration"] = session[_PLAYING]
    left, right = st.columns([3, 2], gap="medium")
    iteration = right.slider("Iteration", 1, dictionary.ITERATIONS, key="iteration", **IN_THE_URL)
    if right.button("Play", icon=":material/play_arrow:", disabled=_PLAYING in session):
        session[_PLAYING] = 0
        st.rerun()
    steps = dictionary.atom_steps(d, q)
    plot(plots.atoms_figure(dictionary.plane_points(), steps[:iteration]), "atoms", left)
    plot(plots.atom_errors_figure(steps, iteration), "errors", right)


def _penalty() -> Carry:
    penalty = st.select_slider(
        "λ", dictionary.PENALTIES, 0.5, format_func=penalty_name, key="penalty", **IN_THE_URL
    )
    at = dictionary.PENALTIES.index(penalty)
    titles = {True: "Bias penalised, as in the paper", False: "Bias free, as is usual"}
    for column, (penalised, title) in zip(st.columns(2, gap="medium"), titles.items(), strict=True):
        path = dictionary.penalty_path(penalised)
        plot(plots.penalty_figure(path, penalty, title), f"rates-{penalised}", column)
        plot(plots.score_spread_figure(path, penalty), f"spread-{penalised}", column)
        precision, recall = path.rates["precision"][at], path.rates["recall"][at]
        figures = f"Precision {percent(precision)} · recall {percent(recall)}"
        column.caption(figures if precision >= 0 else "No label is given.", text_alignment="center")
    return _carry(f"λ = {penalty_name(penalty)}", penalty=penalty)


EPSILON = Lesson(
    "Why ε",
    "What does standardising do to a rare word?",
    _epsilon,
    "Without ε, a typing slip that occurs once in 1,000 messages dwarfs the words that carry the "
    "meaning. ε = 0.01 nearly halves it and hardly touches the common words; a much larger ε "
    "flattens them all.",
    (r"\operatorname{std}(x) = \dfrac{x - \text{mean}}{\sqrt{\text{variance} + \varepsilon}}",),
    "For each word, after its range is mapped to [−1, 1]. A rare word has almost no variance, so "
    "without ε it is divided by almost nothing.",
)
PIPELINE = Lesson(
    "Pipeline",
    "What happens to one message in the dictionary method?",
    _pipeline,
    "A few words become k dense values, and then a likeness to each atom. A small k keeps only "
    "what many messages share. Raise it, and the message's own words come back, its typing slip "
    "least of all.",
    (
        r"s = \operatorname{std}(V_k^\top x) \qquad e = \operatorname{std}(\max(D^\top s,\ 0))",
        r"\text{score}_j = \sigma(\theta_j^\top [\operatorname{std}(s, e),\ 1])",
    ),
    "x is the standardised words, Vₖ the k directions of most variance, D the atoms, and θⱼ "
    "label j's weights.",
)
ATOMS = Lesson(
    "Atoms",
    "How is a dictionary learned?",
    _atoms,
    "Press Play. Each point picks the atom nearest its line, each atom turns towards its points, "
    "and the error falls until five atoms lie along the five streaks. With q = 2, any two atoms "
    "rebuild a 2-D point exactly, so nothing moves: the limit on q is what makes atoms learn.",
    (
        r"\displaystyle \min_{D,\,c} \sum_i \lVert D c_i - s_i \rVert^2,"
        r"\quad \lVert c_i \rVert_0 \le q",
    ),
    "D holds d atoms of length 1. Point sᵢ's code cᵢ mixes at most q of them, with either sign.",
)
PENALTY = Lesson(
    "λ and recall",
    "Why does a larger λ trade precision for recall?",
    _penalty,
    "λ shrinks the weights. With the bias shrunk too, all scores drift to 0.5 and more labels "
    "cross it: recall rises and precision falls. With a free bias they drift to each label's "
    "frequency, far below 0.5, and recall collapses.",
    (
        r"\displaystyle \min_{w,\,b}\ \frac{1}{m} \sum_i \log\left(1 + e^{-y_i (w^\top x_i + b)}"
        r"\right) + \lambda \left(\lVert w \rVert^2 + b^2\right)",
    ),
    "For one label, with y = ±1 on m messages. A free bias b has no b² term.",
)
