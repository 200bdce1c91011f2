import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nestfinder.planning.greedy import select


class Sets:
    """Each key covers some weighted items."""

    def __init__(self, covers, weights):
        self.covers, self.weights = covers, weights.copy()

    def bounds(self):
        return [(np.inf, key) for key in range(len(self.covers))]

    def best(self, key):
        return self.covers[key] @ self.weights, np.zeros(2)

    def take(self, key, xy):
        self.weights[self.covers[key]] = 0
        return ()


@given(st.integers(0, 1000))
def test_the_lazy_selection_gains_what_the_plain_one_does(seed):
    rng = np.random.default_rng(seed)
    covers, weights = rng.random((12, 30)) < 0.2, rng.random(30)
    gains = select(Sets(covers, weights), 6)[2]
    for gain in gains:
        best = (covers @ weights).argmax()
        assert gain == pytest.approx(covers[best] @ weights)
        weights[covers[best]] = 0
