"""Sites by any method. `report`, `backtest` and `compare` all get theirs from `pick`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from nestfinder import clustering, progress
from nestfinder.analysis.fit import Fit
from nestfinder.analysis.inputs import Area
from nestfinder.analysis.observations import Observations
from nestfinder.clustering.methods import require_followed
from nestfinder.errors import InputError, OptionError
from nestfinder.options import MethodOptions, SiteOptions
from nestfinder.planning import budget
from nestfinder.planning.ground import Ground
from nestfinder.schema import Floats, Ints, Kind

#: A plan looks ahead to this many times its budget.
LOOKAHEAD = 3


@dataclass(frozen=True)
class Method:
    """A way to propose sites."""

    family: str
    #: The options of `ClusterOptions` that it follows.
    follows: tuple[str, ...]
    #: Labels points, whose centroids are then the candidates. Without it, circles go anywhere.
    cluster: Callable[..., Ints] | None = None


METHODS = {"forage": Method("forager", ())} | {
    name: Method(it.family, it.follows, partial(clustering.cluster, method=name))
    for name, it in clustering.METHODS.items()
}


@dataclass(frozen=True)
class Picks:
    """Sites in metres, best first, for every budget up to LOOKAHEAD times k."""

    xy: Floats
    #: The expected nests that each adds to those before it.
    adds: Floats
    #: From a clusterer: the rank that each of `Observations.clustered` supports, or 0.
    members: Ints | None = None
    #: From a clusterer: its own labels.
    labels: Ints | None = None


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
    method, count = method_named(options.method), LOOKAHEAD * options.k
    require_followed(options.method, method.follows, options)
    progress.announce("Choosing the sites")
    if method.cluster is None:
        found = seen.xy[seen.used(Kind.NEST) & seen.current]
        most = min(count, fit.model.places)
        free = budget.propose(ground(fit, area, options), most, found, area.samples())
        chosen, adds = budget.rank(ground(fit, area, options), free, count)
        return Picks(free[chosen], adds)
    xy = seen.xy[seen.clustered]
    if labels is None:
        labels = method.cluster(xy, options=options, range_m=fit.range_m, seed=options.seed)
    centres, _ = clustering.centroids(xy, labels)
    likely = np.flatnonzero(area.holds(centres))[: 10 * count + 200]
    chosen, adds = budget.rank(ground(fit, area, options), centres[likely], count)
    ranks = np.zeros(len(centres) + 1, dtype=np.intp)
    ranks[likely[chosen]] = 1 + np.arange(len(chosen))
    return Picks(centres[likely[chosen]], adds, ranks[labels], labels)


def ground(fit: Fit, area: Area, options: SiteOptions) -> Ground:
    """The surface with the user's rules for sites, and no site yet."""
    return Ground(fit.model.surface, options.radius_m, options.min_separation_m, area.holds)
