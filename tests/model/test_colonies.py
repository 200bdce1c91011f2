import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from nestfinder.model.foraging import learn_foraging
from nestfinder.model.grouping import seeds
from nestfinder.spatial.grid import Grid

NESTS = np.array([(0, 0), (1500, 0), (8000, 3000), (-6000, 7000), (3000, -9000)])


def foragers(rng, nests, each, spread_m=320):
    return np.repeat(nests, each, axis=0) + rng.normal(0, spread_m, (each * len(nests), 2))


def test_each_planted_nest_is_one_sure_colony(plant, rng):
    colonies = plant.model(sightings=plant.sightings(foragers(rng, NESTS, 20))).intensity.colonies
    sure = colonies.xy[colonies.chance > 0.5]
    assert len(sure) == len(NESTS)
    assert cdist(NESTS, sure).min(axis=1).max() < 200
    assert colonies.chance.max() <= 0.96 + 1e-6


def test_a_found_nest_takes_its_colony_away(plant, rng):
    sightings = plant.sightings(foragers(rng, NESTS[2:], 20))
    model = plant.model(sightings=sightings, nests=plant.nests(NESTS[2], 5.8))
    assert model.snapshot.observed == pytest.approx(2, abs=0.25)


def test_once_every_sighted_colony_is_found_few_nests_are_left(plant, rng):
    nests = rng.uniform(0, 60_000, (15, 2))
    found = plant.nests(nests, 5.8)
    followed_up = plant.model(sightings=plant.sightings(foragers(rng, nests, 12)), nests=found)
    assert followed_up.nests_left()[0] < 4 < 10 < plant.model(nests=found).nests_left()[0]


@pytest.mark.parametrize("range_m", [250, 600, 1500])
def test_the_range_and_the_colony_size_are_recovered(rng, range_m):
    xy = foragers(rng, rng.uniform(0, 300_000, (60, 2)), 10, range_m / 1.25)
    foraging = learn_foraging(xy, 600, 1, 3000, seed=0)
    assert foraging.range_m == pytest.approx(range_m, rel=0.25)
    assert 4 < foraging.size < 14


@given(st.integers(1, 200), st.integers(0, 100))
def test_seeds_are_points_and_leave_none_far_from_one(count, seed):
    xy = np.random.default_rng(seed).uniform(0, 20_000, (count, 2))
    apart_m = cdist(xy, seeds(xy, 600, seed))
    assert apart_m.min(axis=1).max() <= 600
    assert apart_m.min(axis=0).max() == 0


def test_months_of_empty_traps_do_not_overrule_a_confirmed_hornet(plant):
    traps = plant.traps(Grid(np.zeros(2), 5000, 20).xy, 6.9, days=80.0)
    _, _, high = plant.model(
        7.0, sightings=plant.sightings([(0, 0)], 4.3), traps=traps
    ).nests_left()
    assert high >= 1
