import numpy as np
import pytest

from nestfinder.model.covariates import Covariate
from nestfinder.spatial.grid import Grid


def stripes(xy):
    return np.floor(xy[:, 0] / 300) % 3


@pytest.fixture
def nests(plant, rng):
    """Four times as dense on stripe 0 as on the others."""
    xy = rng.uniform(0, 30_000, (1600, 2))
    xy = xy[(stripes(xy) == 0) | (rng.random(len(xy)) < 0.25)]
    return plant.nests(xy, rng.uniform(0.5, 5.8, len(xy)))


@pytest.mark.parametrize("classes", [True, False])
def test_a_planted_effect_is_learnt_and_keeps_the_total(plant, nests, classes):
    plain = plant.model(nests=nests)
    model = plant.model(nests=nests, covariates=[Covariate(stripes, classes)])
    grid = Grid(np.full(2, 15_000.0), 9000, 180)
    drawn = model.intensity.draw(grid).ravel()
    good = stripes(grid.xy) == 0
    assert 2.8 < drawn[good].mean() / drawn[~good].mean() < 5
    assert model.nests_left()[0] == pytest.approx(plain.nests_left()[0], rel=0.05)


def test_a_raster_of_noise_has_no_effect(plant, nests):
    noise = Covariate(lambda xy: np.floor(xy[:, 1] / 70) % 11, classes=True)
    model = plant.model(nests=nests, covariates=[noise, Covariate(stripes, True)])
    assert model.covariate_shares[0] == 0
    assert model.covariate_shares[1] > 0.9
