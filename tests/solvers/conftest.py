import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from mlc_core.data.dataset import as_features


@pytest.fixture(params=[(200, 400, 0.04), (400, 30, 0.5)], ids=["wide", "tall"])
def problem(request):
    """Unit sparse rows, and five noisy linear labels from common to rare."""
    rows, features, density = request.param
    random = np.random.default_rng(1)
    X = as_features(normalize(sp.random_array((rows, features), density=density, rng=random)))
    scores = X @ random.normal(size=(features, 5)) + random.normal(0, 0.3, (rows, 5))
    cuts = np.diag(np.quantile(scores, [0.3, 0.5, 0.8, 0.9, 0.97], axis=0))
    return X, scores > cuts
