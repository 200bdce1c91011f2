"""Evidence planted as plain arrays. Month 5.5 is the middle of September in season 0."""

from types import SimpleNamespace

import numpy as np
import pytest

from nestfinder.model.evidence.flights import Flights
from nestfinder.model.evidence.nests import Nests
from nestfinder.model.evidence.searches import Searches
from nestfinder.model.evidence.sightings import Sightings
from nestfinder.model.evidence.timeline import Evidence
from nestfinder.model.evidence.traps import Traps
from nestfinder.model.fit import fit_model
from nestfinder.model.history import History
from nestfinder.model.snapshot import Distances
from nestfinder.spatial.grid import Grid


def maker(kind, **usual):
    def make(xy=(), month=5.5, **given):
        xy = np.reshape(xy, (-1, 2)).astype(float)
        columns = {"seen": month, "known": month, **usual, **given}
        return kind(xy, **{name: np.broadcast_to(it, len(xy)) * 1 for name, it in columns.items()})

    return make


MAKERS = {
    "sightings": maker(Sightings, uncertainty_m=0.0),
    "nests": maker(Nests, uncertainty_m=0.0, removed=np.nan),
    "flights": maker(Flights, bearing_rad=np.nan, trip_min=np.nan, hornet=-1),
    "traps": maker(Traps, count=0.0, days=7.0),
    "searches": maker(Searches, radius_m=500.0, detection=0.8),
}


def evidence(now=5.9, **tables):
    return Evidence(**{kind: make() for kind, make in MAKERS.items()} | tables, now=now)


def history(now=5.9, **tables):
    return History(evidence(now, **tables), Distances(395, 0.25, 2100), 0)


def model(now=5.9, covariates=(), **tables):
    return fit_model(history(now, **tables), covariates)


def posterior(kind, rows, half_m=1500):
    """The grid around the origin, and where these encounters together put their nest."""
    grid, rows = Grid(np.zeros(2), half_m, 150), np.asarray(rows)
    each = kind.likelihood(rows, *grid.seen_from(kind.xy[rows])).astype(float)
    log = np.log(each).sum(axis=0)
    weight = np.exp(log - log.max())
    return grid, weight / weight.sum()


def nests_within(model, centre, radius_m):
    grid = Grid(np.array(centre, float), radius_m, 60)
    return float((model.intensity.draw(grid) * grid.disc(grid.centre, radius_m)).sum())


@pytest.fixture
def plant():
    tools = (evidence, history, model, posterior, nests_within)
    return SimpleNamespace(**MAKERS, **{tool.__name__: tool for tool in tools})


@pytest.fixture
def rng():
    return np.random.default_rng(0)
