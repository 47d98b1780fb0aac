import numpy as np
import pytest
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from mlc_core.data.dataset import Documents, as_texts
from mlc_core.data.sample import sample_dataset
from mlc_core.features.source import Source
from mlc_core.features.stop_words import STOP_WORDS
from mlc_core.features.terms import count_terms, locate_terms
from mlc_core.features.views import dictionary_view, text_view, with_options

TEXTS = [*sample_dataset().documents.texts.to_pylist()[:300], "", "Où est l'ÉTÉ_2? я Straße x1"]
SOURCE = Source.of(Documents(as_texts(TEXTS)))
LEARNED = np.arange(100, len(TEXTS))


def by_name(view):
    order = np.argsort(view.block_names(np.arange(view.width)))
    return view.transform(SOURCE).toarray()[:, order]


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (lambda source: text_view(source, "words"), {"sublinear_tf": True}),
        (lambda source: dictionary_view(source, 10**6), {"stop_words": "english", "norm": None}),
    ],
)
def test_tfidf_matches_scikit_learn_and_learns_from_its_own_rows_only(make, options):
    expected = TfidfVectorizer(**options).fit(TEXTS[100:]).transform(TEXTS).toarray()
    np.testing.assert_allclose(by_name(make(SOURCE.take(LEARNED))), expected, rtol=1e-5)


def test_the_most_frequent_words_are_kept():
    view = dictionary_view(
        Source.of(Documents(as_texts(["the the cat cat dog", "emu dog cat"]))), 2
    )
    assert view.block_names(np.arange(2)) == ["cat", "dog"]


@pytest.mark.parametrize(
    ("text", "kind", "terms"),
    [
        ("I'm OK!", "tokens", ["i", "'", "m", "ok", "!"]),
        ("No, thanks 👍", "pairs", ["no ,", ", thanks", "thanks 👍"]),
        ("Éa", "pieces", [" é", " éa", " éa ", "éa", "éa ", "a "]),
        ("退款ok", "words", ["退", "款", "ok"]),
        ("退款", "pairs", ["退 款"]),
        ("हिंदी cafe\u0301", "words", ["हिंदी", "café"]),
        (" \n", "pieces", []),
    ],
)
def test_terms(text, kind, terms):
    assert count_terms(as_texts([text]), kind).terms.to_pylist() == terms


@pytest.mark.parametrize("kind", ["words", "tokens", "pairs", "pieces"])
def test_random_texts_are_counted_as_they_are_located(kind):
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("abÉ я三!😀_\n"), random.integers(400))) for _ in range(40)]
    counted = count_terms(as_texts(texts), kind)
    terms = counted.terms.to_pylist()
    for text, counts in zip(texts, counted.counts.toarray(), strict=True):
        located = locate_terms(text, kind)
        assert sorted(term for term, _, _ in located) == sorted(
            np.repeat(terms, counts.astype(int))
        )
        for term, start, end in located:
            assert "".join(text[start:end].lower().split()) == term.replace(" ", "")


def test_power_svd_and_sorted_values():
    plain = text_view(SOURCE, "words")
    X = plain.transform(SOURCE).toarray()
    powered = with_options(plain, SOURCE, 0.8, 0, 0, 0).transform(SOURCE).toarray()
    np.testing.assert_allclose(powered[0], X[0] ** 0.8 / np.linalg.norm(X[0] ** 0.8), rtol=1e-5)
    both = with_options(plain, SOURCE, 1, 5, 3, 0).transform(SOURCE).toarray()
    np.testing.assert_allclose(
        np.linalg.norm(both[:, :5], axis=0), np.linalg.svd(X)[1][:5], rtol=0.03
    )
    np.testing.assert_allclose(both[:, 5:], -np.sort(-X)[:, :3])


def test_the_stop_words_are_scikit_learns():
    assert STOP_WORDS == ENGLISH_STOP_WORDS
