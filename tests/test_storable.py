import json

import numpy as np
import pytest
import scipy.sparse as sp

from mlc_core.data.dataset import as_texts
from mlc_core.storable import flatten, rebuild


def test_values_come_back_and_a_shared_one_is_stored_once():
    matrix, texts = (
        sp.csr_array(np.eye(3, dtype=np.float32)),
        as_texts(["skipped", "é", "", "三"])[1:],
    )
    tree, arrays = flatten({"a": [matrix, matrix], "texts": texts, "n": np.int64(3)})
    back = rebuild(json.loads(json.dumps(tree)), arrays)
    assert back["a"][0] is back["a"][1] and len(arrays) == 5
    assert (back["a"][0] != matrix).nnz == 0
    assert (back["texts"].to_pylist(), back["n"]) == (["é", "", "三"], 3)


def test_an_index_out_of_bounds_and_an_unknown_class_are_refused():
    tree, arrays = flatten(sp.csr_array(np.eye(3, dtype=np.float32)))
    arrays["1"][0] = 99
    with pytest.raises(ValueError, match="indices"):
        rebuild(tree, arrays)
    with pytest.raises(KeyError):
        rebuild({"id": 0, "class": "os.system", "fields": {}}, {})
