import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nestfinder.model.evidence.absences import Absences
from nestfinder.model.evidence.searches import Searches
from nestfinder.model.evidence.traps import Traps


def test_overlapping_searches_multiply_and_end_at_their_rims(plant):
    searches = plant.searches([(0, 0), (600, 0)], detection=[0.8, 0.5])
    points = np.array([(-400, 0), (300, 0), (1000, 0), (0, 510.0)])
    missed = Absences(searches, plant.traps(), 395).missed_at(points)
    assert missed == pytest.approx([0.2, 0.1, 0.5, 1], abs=1e-5)


@given(st.integers(0, 1000))
def test_many_points_at_once_fare_as_each_alone(seed):
    rng, ones = np.random.default_rng(seed), np.ones(20)
    xy, points = rng.uniform(0, 5000, (2, 20, 2))
    searches = Searches(xy, ones, ones, rng.uniform(50, 3000, 20), rng.random(20))
    absences = Absences(searches, Traps(xy + 100, ones, ones, 0 * ones, ones), 395)
    alone = [absences.missed_at(point[None])[0] for point in points]
    assert absences.missed_at(points) == pytest.approx(alone, rel=1e-4)
