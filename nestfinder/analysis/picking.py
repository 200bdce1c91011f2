"""Sites by any method. `report`, `backtest`, `compare` and the track record all get theirs here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from nestfinder import clustering, progress
from nestfinder.analysis.fit import Fit
from nestfinder.analysis.inputs import Area
from nestfinder.analysis.observations import Observations
from nestfinder.clustering.methods import require_followed
from nestfinder.errors import InputError, OptionError
from nestfinder.model.fit import Model
from nestfinder.options import GroundOptions, MethodOptions
from nestfinder.planning import sites
from nestfinder.planning.greedy import Rules
from nestfinder.planning.sites import Site
from nestfinder.schema import Floats, Ints

#: A plan looks ahead to this many times its budget.
LOOKAHEAD = 3


@dataclass(frozen=True)
class Method:
    """A way to propose sites: freely, or at the centroids of clusters."""

    family: str
    #: The options of `ClusterOptions` that it follows.
    follows: tuple[str, ...] = ()
    #: Places circles of a radius, within the rules, up to a number.
    place: Callable[[Model, float, Rules, int], Floats] | None = None
    #: Labels points.
    cluster: Callable[..., Ints] | None = None
    #: Whether its own order stands. Otherwise the intensity ranks its sites.
    in_order: bool = False


METHODS = {
    "forage": Method("forager", place=sites.on_intensity),
    "heatmap": Method("heat map", place=sites.on_heat_map, in_order=True),
} | {
    name: Method(it.family, it.follows, cluster=partial(clustering.cluster, method=name))
    for name, it in clustering.METHODS.items()
}


@dataclass(frozen=True)
class Picks:
    """Sites in metres, best first, for every budget up to LOOKAHEAD times k."""

    sites: list[Site]
    #: From a clusterer: the rank that each of `Observations.clustered` supports, or 0.
    members: Ints | None = None
    #: From a clusterer: its own labels.
    labels: Ints | None = None

    @cached_property
    def xy(self) -> Floats:
        """Their centres."""
        return np.reshape([site.xy for site in self.sites], (-1, 2))

    @cached_property
    def adds(self) -> Floats:
        """The expected nests that each adds to those before it."""
        return np.array([site.adds for site in self.sites])


def method_named(name: str) -> Method:
    """The method of this name, or an OptionError that lists the names."""
    if name not in METHODS:
        raise OptionError(f"There is no method {name!r}. Use one of: {', '.join(METHODS)}.")
    return METHODS[name]


def pick(
    seen: Observations, fit: Fit, area: Area, options: MethodOptions, labels: Ints | None = None
) -> Picks:
    """The best sites by `options.method`. Pass its `labels` if it has clustered the rows before."""
    if not seen.positive.any():
        raise InputError(
            "Every row is an empty trap or a search that found nothing, so nothing points to "
            "a nest. Give the file of sightings, flights or catches as well."
        )
    require_followed(options.method, method_named(options.method).follows, options)
    progress.announce("Choosing the sites")
    return pick_on(fit.model, seen.xy[seen.clustered], rules(area, options), options, labels)


def pick_on(
    model: Model,
    clustered: Floats,
    rules: Rules,
    options: MethodOptions,
    labels: Ints | None = None,
) -> Picks:
    """The same on any day's model. `clustered` are the points that a clusterer is given."""
    method, count = METHODS[options.method], LOOKAHEAD * options.k
    rank = partial(sites.rank, model.intensity, radius_m=options.radius_m, rules=rules, count=count)
    if method.place:
        free = method.place(model, options.radius_m, rules, min(count, model.snapshot.places))
        return Picks(rank(free, in_order=method.in_order))
    if labels is None:
        assert method.cluster
        range_m = model.snapshot.range_m
        labels = method.cluster(clustered, options=options, range_m=range_m, seed=options.seed)
    centres, _ = clustering.centroids(clustered, labels)
    likely = np.flatnonzero(rules.allows(centres))[: 10 * count + 200]
    chosen, ranks = rank(centres[likely]), np.zeros(len(centres) + 1, dtype=np.intp)
    ranks[likely[[site.index for site in chosen]]] = 1 + np.arange(len(chosen))
    return Picks(chosen, ranks[labels], labels)


def rules(area: Area, options: GroundOptions) -> Rules:
    """Where a site or a trap may go: in the user's area, and apart from others."""
    return Rules(area.holds, options.min_separation_m, area.samples())
