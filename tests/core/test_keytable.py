import numpy as np
import pytest

from spacy_nlpext.core.keytable import KeyTable


@pytest.mark.parametrize("size", [0, 1, 8, 2048])
def test_lookups_are_those_of_a_dict(size):
    random = np.random.default_rng(size)
    keys = random.integers(0, 1 << 64, 2 * size + 1, np.uint64)
    wanted = random.choice(keys, 3001)
    ids = {key: i for i, key in enumerate(keys[:size].tolist())}
    assert KeyTable(keys[:size]).find(wanted).tolist() == [ids.get(k, -1) for k in wanted.tolist()]
