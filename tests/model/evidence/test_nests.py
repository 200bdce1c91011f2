import numpy as np
import pytest


def test_a_nest_explains_hornets_while_it_stands_and_for_days_after(plant):
    nests = plant.nests([(0, 0)], 4.0, removed=5.0)
    xy = np.array([(100, 0)] * 3 + [(9000.0, 0)])
    _, alive = nests.around(xy, np.array([4.5, 5.1, 6, 4.5]), 395)
    assert alive.ravel() == pytest.approx([1, 0.91, 0, 0], abs=0.01)


def test_a_standing_nest_goes_on_explaining(plant):
    nests = plant.nests([(0, 0), (5000, 0)], 3.0, removed=[np.inf, np.nan])
    _, alive = nests.around(np.array([(0, 0), (5000.0, 0)]), np.array([6, 6]), 395)
    assert alive[:, 0] == pytest.approx([1, 0], abs=0.01)


def test_the_later_a_nest_is_destroyed_the_more_queens_it_sent(plant):
    july, october, december, never, unsaid = plant.nests(
        np.zeros((5, 2)), 3.0, removed=[3.5, 6.5, 8.5, np.inf, np.nan]
    ).queens
    assert july < 0.1
    assert july < october < december == never == unsaid == 1
