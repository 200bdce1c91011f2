"""One table of methods, under one contract."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from typing import Any

import numpy as np

from nestfinder.clustering import density, graphs, grids, hierarchy, kmeans, prototypes
from nestfinder.clustering.settings import LEAST, NOISE, Settings
from nestfinder.errors import OptionError
from nestfinder.options import ClusterOptions
from nestfinder.schema import Floats, Ints
from nestfinder.spatial.binning import nearest, place_numbers, representatives
from nestfinder.spatial.projection import ZONE_PITCH_M

#: The options that only some methods can follow.
TUNING = ("metric", "init", "restarts", "max_iter")


@dataclass(frozen=True)
class Method:
    """A function from points to labels, and what it can be given."""

    family: str
    run: Callable[[Floats, Settings], Ints]
    #: Those of k and TUNING that it follows. Without k, it finds its own number of clusters.
    follows: tuple[str, ...]
    #: Past this many, points are gathered on representatives. None if it scales by itself.
    most_points: int | None = None


_KMEANS = ("k", "init", "restarts", "max_iter")
METHODS = {
    "kmeans": Method("k-means", kmeans.kmeans, _KMEANS),
    "elkan": Method("k-means", kmeans.elkan, _KMEANS),
    "minibatch": Method("k-means", kmeans.minibatch, _KMEANS, 50_000),
    "bisecting": Method("k-means", kmeans.bisecting, _KMEANS),
    "ward": Method("hierarchical", partial(hierarchy.cut, "ward"), ("k",), 4000),
    "single": Method("hierarchical", partial(hierarchy.cut, "single"), ("k", "metric"), 4000),
    "complete": Method("hierarchical", partial(hierarchy.cut, "complete"), ("k", "metric"), 4000),
    "average": Method("hierarchical", partial(hierarchy.cut, "average"), ("k", "metric"), 4000),
    "birch": Method("hierarchical", hierarchy.birch, ("k",), 4000),
    "chameleon": Method("hierarchical", graphs.chameleon, ("k", "metric"), 4000),
    "dbscan": Method("density", density.dbscan, ("metric",)),
    "optics": Method("density", density.optics, ("metric",), 2000),
    "hdbscan": Method("density", density.hdbscan, ("metric",), 10_000),
    "sting": Method("grid", grids.sting, ()),
    "wavecluster": Method("grid", grids.wavecluster, ()),
    "clique": Method("grid", grids.clique, ()),
    "gmm": Method("model", prototypes.gmm, ("k", "max_iter"), 4000),
    "som": Method("model", prototypes.som, ("k", "metric"), 4000),
    "fcm": Method("fuzzy", prototypes.fcm, ("k", "metric", "max_iter"), 4000),
    "leader": Method("other", prototypes.leader, ("metric",)),
    "spectral": Method("other", graphs.spectral, ("k", "metric"), 2000),
}


def cluster(xy: Floats, method: str, options: ClusterOptions, *, range_m: float, seed: int) -> Ints:
    """Label each point with its cluster, from 0 for the largest, or with -1 for noise.

    `range_m` is a forager's mean distance from its nest; it is also DBSCAN's eps. A method that
    finds its own number of clusters may find more than k, or none.

    >>> xy = np.array([[9000.0, 0], [0, 0], [0, 100]])
    >>> cluster(xy, "kmeans", ClusterOptions(k=2), range_m=395, seed=0).tolist()
    [1, 0, 0]
    """
    chosen = METHODS[method]
    require_followed(method, chosen.follows, options)
    tuning = {name: getattr(options, name) for name in TUNING}
    settings = Settings(k=options.k, range_m=range_m, seed=seed, **tuning)
    xy = np.asarray(xy, dtype=float)
    if not len(xy) or _few_places(xy, 1):
        return np.zeros(len(xy), np.intp)
    if chosen.run is kmeans.kmeans:
        return by_size(_by_zone(chosen, xy, settings))
    # On one thread, sums are taken in one order, and small inputs do not wait for a pool.
    with warnings.catch_warnings(action="ignore"), _thread_pools().limit(limits=1):
        return by_size(_by_zone(chosen, xy, settings))


def require_followed(method: str, follows: tuple[str, ...], options: ClusterOptions) -> None:
    """Raise OptionError if an option was changed that this method cannot follow."""
    for name, flag in unfollowed(follows, options).items():
        able = ", ".join(other for other, it in METHODS.items() if name in it.follows)
        raise OptionError(f"{method} cannot follow {flag}. Leave it out, or use one of: {able}.")


def unfollowed(follows: tuple[str, ...], options: ClusterOptions) -> dict[str, str]:
    """The options that were changed and are not in `follows`, with their flags."""
    return {
        spec.name: spec.metadata["usage"].split()[0]
        for spec in fields(ClusterOptions)
        if spec.name in set(TUNING) - set(follows) and getattr(options, spec.name) != spec.default
    }


def centroids(xy: Floats, labels: Ints) -> tuple[Floats, Ints]:
    """The mean and the size of each cluster, in the order of their labels. Noise is left out."""
    sizes = np.bincount(labels + 1)[1:]
    sums = np.column_stack([np.bincount(labels + 1, axis)[1:] for axis in xy.T])
    return sums[sizes > 0] / sizes[sizes > 0, None], sizes[sizes > 0]


def _by_zone(method: Method, xy: Floats, settings: Settings) -> Ints:
    """Cluster each zone of the plane by itself, because a mean across zones lies nowhere."""
    if np.ptp(xy[:, 0]) < ZONE_PITCH_M / 2:
        return _in_zone(method, xy, settings)
    zone = _zone(xy)
    sizes = np.bincount(zone)
    if "k" not in method.follows:
        shares = np.sign(sizes)
    elif settings.k <= np.count_nonzero(sizes):
        shares = np.bincount(np.argsort(-sizes, kind="stable")[: settings.k])
    else:
        shares = np.bincount(_zone(kmeans.rough_centres(xy, settings)))
    labels = np.full(len(xy), NOISE)
    for index in np.flatnonzero(shares):
        inside = zone == index
        found = _in_zone(method, xy[inside], replace(settings, k=int(shares[index])))
        labels[inside] = np.where(found == NOISE, NOISE, found + labels.max() + 1)
    return labels


def _zone(xy: Floats) -> Ints:
    return np.rint(xy[:, 0] / ZONE_PITCH_M).clip(0).astype(np.intp)


def _in_zone(method: Method, xy: Floats, settings: Settings) -> Ints:
    """Run a method within its limit, unless there are too few places for it to have a choice."""
    if "k" not in method.follows:
        if len(xy) < LEAST:
            return np.full(len(xy), NOISE)
    elif settings.k == 1:
        return np.zeros(len(xy), np.intp)
    elif _few_places(xy, settings.k):
        return place_numbers(xy)
    some = representatives(xy, method.most_points, settings.seed)
    if len(some) == len(xy):
        return method.run(xy, settings)
    first = np.unique(place_numbers(some), return_index=True)[1]
    return _in_zone(method, some, settings)[first][nearest(xy, some[first], settings.power)]


def _few_places(xy: Floats, most: int) -> bool:
    """Whether there are at most this many distinct places. The first rows usually settle it."""
    return all(place_numbers(rows).max() < most for rows in (xy[: 10 * most], xy))


@cache
def _thread_pools() -> Any:
    import sklearn.cluster  # noqa: F401  (loads the pools that are to be limited)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def by_size(labels: Ints) -> Ints:
    """Number the clusters from the largest, and those of one size by their first point."""
    sizes = np.bincount(labels + 1)[1:]
    first = np.full(len(sizes) + 1, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.append(np.argsort(np.lexsort((first[:-1], -sizes))), NOISE)[labels]
