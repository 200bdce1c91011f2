from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nestfinder.model import freedom
from nestfinder.model.freedom import Survey, Survivors, update
from nestfinder.model.intensity import everywhere
from nestfinder.model.sources import Points


@dataclass
class Even:
    """Surveillance that finds any nest with the same chance."""

    detection: float

    def missed(self, xy):
        return np.full((5, len(xy)), 1 - self.detection)


def survivors(parents):
    return Survivors.of(Points(np.zeros((1, 2)), np.array([parents])), 2000, everywhere, seed=0)


def test_the_update_gives_the_published_examples():
    # From the manual of RSurveillance's pfree.calc, whose method epiR's rsu.pfree.rs shares.
    assert update(0.5, 0.8, 0.01) == pytest.approx(0.8305369)
    assert update(0.5, 0.8, 0) == pytest.approx(0.8333333)


def test_a_long_survey_ends_at_the_published_equilibrium():
    survey = Survey.of(np.zeros((3, 2)))
    for _ in range(24):
        survey = survey.after(Even(0.8))
    assert survey.freedom(everywhere) == pytest.approx(0.9974747)


@given(st.floats(0.01, 1), st.floats(0, 0.99), st.floats(0, 0.5))
def test_a_survey_only_adds_to_freedom_and_introductions_only_take(prior, sensitivity, intro):
    assert prior * (1 - intro) - 1e-12 <= update(prior, sensitivity, intro) <= 1 + 1e-12
    assert update(prior, sensitivity, intro) <= update(prior, sensitivity, 0) + 1e-12


@pytest.mark.parametrize("parents", [1.0, 6.0])
def test_survivors_agree_with_counting_the_histories_in_which_nothing_was_found(parents):
    rng = np.random.default_rng(0)
    nests = rng.poisson(parents * rng.lognormal(0, freedom.GROWTH_SD, 400_000))
    nests = nests[rng.binomial(nests, 0.6) == 0]
    state = survivors(parents).after(Even(0.6))
    assert state.freedom(everywhere) / state.no_introduction == pytest.approx(
        (nests == 0).mean(), abs=0.01
    )
    mean, low, high = state.nests_left(everywhere)
    assert mean == pytest.approx(nests.mean(), abs=0.03)
    assert low == 0 and abs(high - np.quantile(nests, 0.95)) <= 1


def test_lineages_grow_and_spread_and_none_dies_out():
    first = survivors(1.0).nests.following
    fifth = first.following.following.following.following
    assert np.bincount(first.lineage).tolist() == [1] * freedom.LINEAGES
    sizes = np.bincount(fifth.lineage)
    assert sizes.min() >= 1 and sizes.mean() > 4 and sizes.max() <= freedom.MOST_NESTS
    assert np.hypot(*fifth.xy.T).mean() > 2 * np.hypot(*first.xy.T).mean()


def test_no_nest_is_put_on_water():
    parents = Points(np.array([[100.0, 0]]), np.ones(1))
    state = Survivors.of(parents, 2000, lambda xy: 1.0 * (xy[:, 0] > 0), seed=0)
    assert (state.nests.following.following.xy[:, 0] > 0).all()
