import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfTransformer

from mlc_core.data.dataset import Documents, as_features
from mlc_core.features.numeric import fit_scaled_numbers
from mlc_core.features.source import Source


def scaled(values):
    source = Source.of(Documents(features=as_features(values)))
    return fit_scaled_numbers(source).transform(source)


def test_measurements_are_standardised_whatever_their_unit_and_missing_ones_are_average():
    values = np.random.default_rng(0).normal(size=(50, 4)) * [1, 1e4, 1, 0] + [0, 1e6, 0, 7]
    values[3, 2] = np.nan
    filled = np.where(np.isnan(values), np.nanmean(values, axis=0), values)[:, :3]
    result = scaled(values).toarray()
    np.testing.assert_allclose(
        2 * result[:, :3], (filled - filled.mean(0)) / filled.std(0), atol=1e-3
    )
    assert not result[:, 3].any()


def test_counts_get_tfidf_and_weighted_rows_stay_as_they_are():
    counts = np.random.default_rng(0).poisson(0.1, (80, 300))
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    np.testing.assert_allclose(scaled(counts).toarray(), expected.toarray(), atol=1e-6)
    np.testing.assert_allclose(scaled(expected).toarray(), expected.toarray(), atol=1e-6)


def test_a_price_beside_one_hot_columns_does_not_drown_them():
    random = np.random.default_rng(0)
    one_hot = sp.hstack(
        [sp.eye_array(150, format="csr")[random.integers(0, 150, 400)] for _ in range(3)]
    )
    result = scaled(sp.hstack([one_hot, random.uniform(1e4, 9e4, (400, 1))]))
    assert result.nnz <= 4 * 400
    np.testing.assert_allclose(np.linalg.norm(result.toarray()[:, :-1], axis=1), 1, atol=1e-5)
