import numpy as np
import pytest

from nestfinder.model.fit import fit_model
from nestfinder.model.learning import PRIOR_WIDTHS


def villages(rng, spread_m, count=800):
    """Nests of one season, around 60 villages."""
    centres = rng.uniform(0, 40_000, (60, 2))
    return rng.normal(rng.choice(centres, count), spread_m), rng.uniform(0.5, 5.8, count)


def test_with_no_history_the_priors_stand(plant, rng):
    weights = plant.model(nests=plant.nests(villages(rng, 200)[0], 5.5)).weights
    assert weights.widths == pytest.approx(PRIOR_WIDTHS)
    assert len(weights.nests) == 0


def test_a_region_sets_its_own_widths(plant, rng):
    tight, loose = (plant.model(nests=plant.nests(*villages(rng, m))) for m in (120, 4000))
    assert tight.weights.widths[:2].sum() > 0.85
    assert loose.weights.widths[:2].sum() < 0.1


@pytest.mark.parametrize("share", [0.1, 0.9])
def test_the_share_of_sighted_colonies_that_get_found_is_learnt(plant, rng, share):
    colonies = rng.uniform(0, 150_000, (100, 2))
    sightings = rng.normal(np.repeat(colonies, 6, axis=0), 320)
    found = np.vstack([colonies[: int(100 * share)], rng.uniform(0, 150_000, (100, 2))])
    model = plant.model(
        11.0,
        sightings=plant.sightings(sightings, 3.5),
        nests=plant.nests(found, rng.uniform(4, 6, len(found))),
    )
    assert model.weights.found == pytest.approx(share, abs=0.12)


def test_a_replay_sees_nothing_of_the_days_after_it(plant, rng):
    xy, months = villages(rng, 500)
    replayed = fit_model(plant.history(nests=plant.nests(xy, months)), before=4)
    then = plant.model(4 - 1e-6, nests=plant.nests(xy[months < 4], months[months < 4]))
    assert replayed.weights.widths == pytest.approx(then.weights.widths)
    assert replayed.nests_left() == pytest.approx(then.nests_left())
