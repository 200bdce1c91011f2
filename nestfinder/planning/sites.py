"""Search sites: where the circles go, and what each adds to the better ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from nestfinder.model import total
from nestfinder.model.fit import Model
from nestfinder.model.heatmap import heat_map
from nestfinder.model.intensity import Intensity
from nestfinder.model.parameters import PRIOR_NESTS, REGION_SD
from nestfinder.planning import tiles
from nestfinder.planning.greedy import Rules, select
from nestfinder.schema import Floats, Ints
from nestfinder.spatial import binning
from nestfinder.spatial.grid import Grid

#: A circle may take in a nest already found only where it is expected to hold this many more.
#: That bar falls as the user's own history shows how near to old nests new ones turn up.
WORTH_RETURNING = 0.3
#: No site is certain.
MOST_CHANCE = 0.99
CELLS = 20


def on_intensity(model: Model, radius_m: float, rules: Rules, count: int) -> Floats:
    """Up to `count` centres for circles, where the model expects the most nests.

    Ground near a circle's middle counts for more than its rim, by a biweight kernel. So a site
    stands on its nest, and does not straddle two that its circle could only just span.
    """
    nests = model.evidence.nests
    found = KDTree(nests.xy[nests.season == model.evidence.season])
    worth = WORTH_RETURNING * PRIOR_NESTS / (PRIOR_NESTS + len(model.weights.nests))

    def biweight(grid: Grid, xy: Floats) -> Floats:
        return 3 * (1 - grid.squared_from(xy) / radius_m**2).clip(0) ** 2

    def needs(xy: Floats) -> Floats:
        return worth * (found.query(xy)[0] < radius_m)

    gain = tiles.Gain(radius_m, partial(Grid.disc, radius_m=radius_m), biweight, needs)
    xy, gains = tiles.place(model.intensity, gain, rules, count)
    return xy if rules.separation_m else _centred(xy, gains, model.intensity, radius_m, rules)


def _centred(
    xy: Floats, gains: Floats, intensity: Intensity, radius_m: float, rules: Rules
) -> Floats:
    """Move each site to the mean position of a colony close by that gives most of its gain."""
    chance, middle = intensity.colonies.chance, intensity.colonies.xy
    free = rules.allows(middle) & (intensity.land(middle) > 0)
    for site, near in enumerate(KDTree(middle).query_ball_point(xy, radius_m / 2)):
        colony = max(near, key=lambda one: chance[one] * free[one], default=None)
        # The biweight counts a nest in the very middle three times.
        if colony is not None and 3 * chance[colony] * free[colony] > 0.6 * gains[site]:
            xy[site], free[colony] = middle[colony], False
    return xy


def on_heat_map(model: Model, radius_m: float, rules: Rules, count: int) -> Floats:
    """Up to `count` centres for circles, on a heat map of all records that is one range wide."""
    disc, heat = (
        partial(Grid.disc, radius_m=radius_m),
        heat_map(model.evidence, model.snapshot.range_m, model.intensity.land),
    )
    return tiles.place(heat, tiles.Gain(radius_m, disc, disc), rules, count)[0]


def finds(sites: Floats, nests: Floats, radius_m: float) -> Ints:
    """The nests within each site's circle that no earlier site has found.

    >>> finds(np.array([[0.0, 0], [600, 0]]), np.array([[300.0, 0], [1000, 0], [2000, 0]]), 500)
    array([1, 1])
    """
    site, nest, _ = binning.pairs(sites, nests, radius_m)
    first = np.full(len(nests), len(sites))
    np.minimum.at(first, nest, site)
    return np.bincount(first, minlength=len(sites) + 1)[:-1]


@dataclass(frozen=True)
class Circle:
    """The expected nests in each cell around a site: the background's, and each near colony's."""

    grid: Grid
    disc: Floats
    background: Floats
    colonies: Ints
    by_colony: Floats

    def holds(self, ground: Floats) -> tuple[float, Floats]:
        """The expected nests on this share of each cell: the background's, and each colony's."""
        flat = self.by_colony.reshape(-1, ground.size)
        return float(self.background.ravel() @ ground.ravel()), flat @ ground.ravel()

    @property
    def nests(self) -> float:
        """The expected nests in the whole circle."""
        return float(((self.background + self.by_colony.sum(axis=0)) * self.disc).sum())


def circle(intensity: Intensity, xy: Floats, radius_m: float) -> Circle:
    """The intensity around a point."""
    grid = Grid(xy, 1.1 * radius_m, CELLS)
    return Circle(grid, grid.disc(xy, radius_m), *intensity.parts(grid))


@dataclass(frozen=True)
class Site:
    """A circle, and the expected nests on its ground that no better site covers."""

    #: Its place among the candidates.
    index: int
    circle: Circle
    background: float
    by_colony: Floats
    #: The chance of at least one nest on that ground.
    chance: float

    @property
    def xy(self) -> Floats:
        """Its centre."""
        return self.circle.grid.centre

    @property
    def adds(self) -> float:
        """The expected nests that it adds to the better sites."""
        return self.background + float(self.by_colony.sum())


def rank(
    intensity: Intensity,
    candidates: Floats,
    radius_m: float,
    rules: Rules,
    count: int,
    *,
    in_order: bool = False,
) -> list[Site]:
    """The best `count` of these centres that keep the rules, best first or else `in_order`."""
    offers = _Candidates(intensity, candidates, radius_m, rules)
    if not in_order:
        return [offers.sites[key] for key in select(offers, count)[0]]
    sites: list[Site] = []
    for _, key in offers.bounds():
        gain, xy = offers.best(key) if len(sites) < count else (-1, candidates[key])
        if gain >= 0:
            offers.take(key, xy)
            sites.append(offers.sites[key])
    return sites


def interval(sites: list[Site], sd: float) -> tuple[int, int]:
    """The 5% and 95% points of the number of nests in all these circles.

    `sd` is that of the log of the background's total. The circles' share of it is never surer than
    a new region's total.
    """
    colonies = np.concatenate([np.zeros(0, np.intp), *(site.circle.colonies for site in sites)])
    chances = np.bincount(colonies, np.hstack([[], *(site.by_colony for site in sites)]))
    return total.interval(
        chances.clip(0, 1), sum(site.background for site in sites), max(sd, REGION_SD)
    )


class _Candidates:
    def __init__(self, intensity: Intensity, xy: Floats, radius_m: float, rules: Rules) -> None:
        self.intensity, self.xy, self.radius_m, self.rules = intensity, xy, radius_m, rules
        self.sites: dict[int, Site] = {}
        self.taken = np.zeros((0, 2))

    def bounds(self) -> Iterable[tuple[float, int]]:
        allowed = self.rules.allows(self.xy) & (self.intensity.land(self.xy) > 0)
        return [(np.inf, key) for key in np.flatnonzero(allowed).tolist()]

    def best(self, key: int) -> tuple[float, Floats]:
        xy = self.xy[key]
        squared = (self.taken[:, 0] - xy[0]) ** 2 + (self.taken[:, 1] - xy[1]) ** 2
        if squared.min(initial=np.inf) < self.rules.separation_m**2:
            return -1, xy
        own = (
            self.sites[key].circle
            if key in self.sites
            else circle(self.intensity, xy, self.radius_m)
        )
        others = own.grid.disc(self.taken[squared < (2.1 * self.radius_m) ** 2], self.radius_m)
        background, by_colony = own.holds(own.disc * (1 - others).prod(axis=0))
        # A background whose total is uncertain makes the count negative binomial.
        spread = self.intensity.sd**2
        none = (1 - by_colony.clip(0, 1)).prod() * (1 + spread * background) ** (-1 / spread)
        self.sites[key] = Site(key, own, background, by_colony, min(float(1 - none), MOST_CHANCE))
        return self.sites[key].adds, xy

    def take(self, key: int, xy: Floats) -> Iterable[int]:
        self.taken = np.vstack([self.taken, xy])
        return ()
