import numpy as np
import pytest
from scipy.special import expit, logit

from nestfinder.model.parameters import REGION_SD
from nestfinder.model.total import interval, nests_left, usual_share


def register(plant, *seasons):
    months = np.concatenate(seasons)
    return plant.nests(np.zeros((len(months), 2)), months)


def test_the_interval_holds_nine_in_ten_simulated_seasons(plant, rng):
    held = []
    for nests in rng.integers(20, 2000, 300):
        known = rng.binomial(nests, expit(logit(usual_share(5)) + rng.normal(0, REGION_SD)))
        left = nests_left(register(plant, np.full(known, 4.0)), 5, parents=0)
        low, high = interval(np.zeros(0), left.median, left.sd)
        held.append(low <= nests - known <= high)
    assert 0.85 < np.mean(held) < 0.96


@pytest.mark.parametrize("early", [200, 600])
def test_last_seasons_pace_is_learnt(plant, early):
    last = np.repeat([-9.0, -4], [early, 1000 - early])
    left = nests_left(register(plant, last, np.full(early, 3.0)), 5, parents=1000)
    assert left.median == pytest.approx(1000 - early, rel=0.4)
    assert left.sd < REGION_SD


def test_a_register_that_began_last_winter_is_no_guide(plant):
    this = np.full(500, 3.0)
    with_stub = nests_left(register(plant, np.full(100, -2.0), this), 5, parents=100)
    assert with_stub.median == pytest.approx(nests_left(register(plant, this), 5, 0).median)


def test_in_spring_last_seasons_nests_are_expected_again(plant):
    assert nests_left(register(plant, np.full(40, -5.0)), 0.1, parents=40).median == 40


def test_sure_colonies_give_a_narrow_interval():
    assert interval(np.full(3, 0.999), 0, 0.5) == (3, 3)
