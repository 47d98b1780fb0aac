from dataclasses import dataclass, replace

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.special import expit

from mlc_core.data.dataset import Dataset, Documents, as_features, as_texts
from mlc_core.data.sample import sample_dataset
from mlc_core.evaluation import contributions
from mlc_core.evaluation.contributions import explain
from mlc_core.evaluation.explanations import telling_words
from mlc_core.models.fits import Fit
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset

LINEAR = "logistic", "ridge", "svm", "centroid", "names"
SMALL_DICTIONARY = {"dictionary": {"k": 12, "d": 16, "penalty": 0.01}}
AWKWARD_TEXTS = [
    "",
    "?!",
    "REFUND refund, Refund!! a a a",
    "cafe\u0301 İstanbul ẞ 退款 😀 <b>refund</b>\r\nparcel_late don't",
]


def every_member(view, **features):
    members = [{"kind": kind, "view": view} for kind in (*LINEAR, "neighbours")]
    return preset("blend").changed({"members": members, "features": features})


def planted(text=True, numbers=False):
    """The word "zebra", or a low "depth", means the first label; the second is noise."""
    random = np.random.default_rng(0)
    labels = random.random((300, 2)) < 0.4
    filler = random.choice(["the", "cat", "dog", "sat", "ran", "far", "off", "mat"], (300, 5))
    texts = [
        " ".join(words) + " Zebra" * int(on) for words, on in zip(filler, labels[:, 0], strict=True)
    ]
    values = random.normal(50, 1, (300, 3))
    values[:, 1] -= 5 * labels[:, 0]
    values[::7, 2] = np.nan
    documents = Documents(
        as_texts(texts) if text else None,
        as_features(values) if numbers else None,
        ("width", "depth", "height") if numbers else None,
    )
    return Dataset.from_labels("planted", documents, labels, ["striped", "noise"])


def a_positive(run):
    row = int(run.rows("validation")[run.truth("validation")[:, 0]][0])
    return run.model(row=row), run.dataset.documents.take(np.array([row]))


def assert_adds_up(model, document, label):
    """The base and the words alone, with no remainder, must give the member's own score."""
    scores = model.member_scores(document)
    members = explain(model, document, label).members
    assert set(members) == set(scores)
    for name, member in members.items():
        total = member.base + member.shares.sum()
        assert member.is_logit == name.startswith(("logistic", "svm"))
        assert (expit(total) if member.is_logit else total) == pytest.approx(
            scores[name][0, label], rel=2e-3, abs=1e-9 if member.is_logit else 1e-5
        ), name


@pytest.mark.parametrize(
    "settings",
    [
        every_member("words"),
        every_member("ngrams"),
        every_member("phrases"),
        every_member("words", power=0.5, sorted_values=4),
        every_member("words", svd=20, sorted_values=3),
    ],
    ids=["words", "ngrams", "phrases", "power", "svd"],
)
def test_each_linear_members_words_add_up_to_its_score_or_logit(settings):
    run = train(sample_dataset(300), settings)
    for row in run.rows("validation")[:3]:
        document = run.dataset.documents.take(np.array([row]))
        for label in {0, *run.dataset.labels[[row]].indices}:
            assert_adds_up(run.model(row=row), document, label)
    for text in AWKWARD_TEXTS:
        assert_adds_up(run.model(), Documents(as_texts([text])), 1)


@pytest.mark.parametrize("text", [False, True])
def test_features_add_up_too_alone_or_beside_text(text):
    run = train(planted(text, numbers=True), every_member("words"))
    for row in 0, 1, 7:
        assert_adds_up(run.model(), run.dataset.documents.take(np.array([row])), 0)


def test_under_a_linear_combiner_the_colours_add_up_to_the_shown_score(blend_run):
    row, label = int(blend_run.rows("validation")[7]), 2
    model = blend_run.model(row=row)
    explanation = explain(model, blend_run.dataset.documents.take(np.array([row])), label)
    bases = [expit(m.base) if m.is_logit else m.base for m in explanation.members.values()]
    base = model.combiner.weights[:, label] @ bases + model.combiner.intercept[label]
    shown = blend_run.scores("validation")[7, label]
    assert base + explanation.combined.sum() == pytest.approx(shown, abs=1e-4)


@pytest.mark.parametrize("numbers", [False, True], ids=["text", "numbers"])
@pytest.mark.parametrize("method", ["auto", "blend", "dictionary"])
def test_every_method_finds_the_planted_cause(method, numbers):
    settings = preset(method).changed(SMALL_DICTIONARY if method == "dictionary" else {})
    run = train(planted(not numbers, numbers), settings.changed({"split": {"folds": 1}}))
    explanation = explain(*a_positive(run), 0)
    name, share = explanation.strongest(explanation.combined, 3)[0]
    assert name.split()[0] == ("depth" if numbers else "zebra")
    assert share > 0
    word, strength = telling_words(run, run.point, 0, 3)[0]
    assert (word, strength > 0) == (("depth", False) if numbers else ("zebra", True))


def test_the_dictionarys_share_is_the_fall_in_its_logit_without_the_word():
    model, document = a_positive(train(planted(), preset("dictionary").changed(SMALL_DICTIONARY)))
    member = explain(model, document, 0).members["dictionary"]
    without = Documents(as_texts([document.texts[0].as_py().removesuffix("Zebra")]))
    assert member.method == "left out"
    assert member.score == pytest.approx(model.scores(document)[0, 0], abs=1e-5)
    fallen = expit(member.total - member.shares[-1])
    assert fallen == pytest.approx(model.scores(without)[0, 0], abs=1e-4)


@dataclass(frozen=True)
class Opaque:
    """A block whose columns say nothing of the words."""

    inner: object

    @property
    def width(self):
        return self.inner.width

    def transform(self, source):
        return self.inner.transform(source)


def test_an_unknown_block_is_explained_by_leaving_words_out():
    model, document = a_positive(train(planted(), preset("blend")))
    hidden = [
        replace(fitted, view=replace(fitted.view, blocks=tuple(map(Opaque, fitted.view.blocks))))
        for fitted in model.fit.members
    ]
    explanation = explain(replace(model, fit=Fit(tuple(hidden))), document, 0)
    assert explanation.strongest(explanation.combined, 1)[0][0] == "zebra"
    for name, scores in model.member_scores(document).items():
        assert explanation.members[name].method == "left out"
        assert explanation.members[name].score == pytest.approx(scores[0, 0], abs=1e-5)


def test_words_past_the_explained_length_count_as_the_rest(monkeypatch):
    monkeypatch.setattr(contributions, "CHARACTERS_EXPLAINED", 8)
    model, document = (
        train(planted(), preset("blend")).model(),
        Documents(as_texts(["cat dog zebra"])),
    )
    member = explain(model, document, 0).members["ridge α=0.8"]
    assert len(member.shares) == 2
    assert member.rest > 0.5
    assert member.score == pytest.approx(
        model.member_scores(document)["ridge α=0.8"][0, 0], abs=1e-5
    )


def test_a_label_without_training_rows_has_no_telling_words():
    dataset = planted()
    labels = sp.csr_array(dataset.labels.toarray() & [True, False])
    assert telling_words(train(replace(dataset, labels=labels), preset("blend")), None, 1, 5) == []
