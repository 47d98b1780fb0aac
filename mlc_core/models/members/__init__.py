"""The kinds of member. A new one needs a file here, its settings, and a line in `FITTERS`."""

from collections.abc import Callable
from typing import Any

from mlc_core.models.members.base import Examples, Member
from mlc_core.models.members.kernel import fit_kernel
from mlc_core.models.members.linear import (
    fit_centroids,
    fit_logistic,
    fit_names,
    fit_ridges,
    fit_svms,
)
from mlc_core.models.members.neighbours import fit_neighbours

# The dictionary member is fitted by `models.dictionary_fits`, as its fits depend on each other.
FITTERS: dict[str, Callable[[Any, Examples], Member]] = {
    "logistic": fit_logistic,
    "ridge": fit_ridges,
    "svm": fit_svms,
    "neighbours": fit_neighbours,
    "centroid": fit_centroids,
    "kernel": fit_kernel,
    "names": fit_names,
}
