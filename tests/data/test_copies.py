import random

import pytest

from mlc_core.data.copies import copy_numbers
from mlc_core.data.dataset import Documents, as_texts


@pytest.mark.parametrize("seed", range(8))
def test_texts_are_numbered_as_they_first_appear(seed):
    chance = random.Random(seed)
    pieces = ["", "a", "é", "the same long stretch of words "]
    texts = ["".join(chance.choices(pieces, k=chance.randint(0, 5))) for _ in range(seed**3)]
    seen = {}
    expected = [seen.setdefault(text, len(seen)) for text in texts[1:]]
    assert copy_numbers(Documents(as_texts(texts)[1:])).tolist() == expected
