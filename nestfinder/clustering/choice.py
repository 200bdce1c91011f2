"""How many clusters the points hold, from k-means at each k."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nestfinder.clustering import cluster
from nestfinder.clustering.indices import distances_m, internal
from nestfinder.clustering.settings import FLIGHT_RANGES, NOISE
from nestfinder.options import MAX_BUDGET, ClusterOptions
from nestfinder.schema import Floats
from nestfinder.spatial.binning import place_numbers

#: Every k up to this is tried. Past it, k grows by a sixth at a time, for as long as is needed.
EVERY_K = 20
#: Clusters are of a colony's size when this share of the points is within flight of its centre.
WITHIN_FLIGHT = 0.75


@dataclass(frozen=True)
class Choice:
    """The choice of k. A number is None where there are too few places to tell."""

    #: By k: squared_error_km2, silhouette, and within_flight (the share within two ranges).
    curve: pd.DataFrame
    #: Where the logarithm of the squared error bends most.
    knee: int | None
    best_silhouette: int | None
    #: The least k, from the knee on, whose clusters are no larger than a colony.
    colonies: int | None


def choose_k(xy: Floats, *, budget: int, range_m: float, seed: int) -> Choice:
    """Run k-means with ever more clusters, until they are past the budget and a colony's size."""
    places = int(place_numbers(xy).max()) + 1
    rows, k = {}, 1
    while k <= min(places, MAX_BUDGET):
        labels = cluster(xy, "kmeans", ClusterOptions(k=k), range_m=range_m, seed=seed)
        share = np.mean(distances_m(xy, labels) <= FLIGHT_RANGES * range_m)
        if NOISE not in labels:  # With fewer clusters than continents, some points are left out.
            rows[k] = internal(xy, labels, seed) | {"within_flight": share}
        if k >= max(EVERY_K, budget) and share >= WITHIN_FLIGHT:
            break
        last, k = k, k + (1 if k < EVERY_K else k // 6)
        k = min([k, *(stop for stop in (budget, places, MAX_BUDGET) if stop > last)])
    columns = ["squared_error_km2", "silhouette", "within_flight"]
    curve = pd.DataFrame(rows.values(), pd.Index(rows, name="k"), columns)
    # With under two places to a cluster, the error falls to nothing whatever the pattern.
    sound = curve.loc[: places // 2 + 1]
    knee = _knee(sound["squared_error_km2"])
    silhouettes = sound["silhouette"].dropna()
    tight = curve.index[curve["within_flight"] >= WITHIN_FLIGHT]
    # One colony has no knee of its own, since the curve starts there.
    enough = tight if 1 in tight else tight[tight >= (knee or 1)]
    return Choice(
        curve,
        knee,
        int(silhouettes.idxmax()) if len(silhouettes) else None,
        int(enough[0]) if len(enough) else None,
    )


def _knee(errors: pd.Series) -> int | None:
    errors = errors[errors > 0]
    bends = np.diff(np.diff(np.log(errors)) / np.diff(errors.index))
    return int(errors.index[1 + bends.argmax()]) if len(bends) else None
