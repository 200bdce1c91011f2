"""One method tried on the points: timed, scored, and tried again on parts of them."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial import KDTree

from nestfinder import clustering
from nestfinder.analysis.fit import fit
from nestfinder.analysis.inputs import Area
from nestfinder.analysis.observations import Observations, observe, without
from nestfinder.analysis.picking import pick
from nestfinder.clustering import indices
from nestfinder.clustering.settings import FLIGHT_RANGES
from nestfinder.errors import MissingExtraError, NestfinderError
from nestfinder.options import MethodOptions
from nestfinder.schema import Floats, Ints, Note, Reason

RESAMPLES = 5
RESAMPLED_SHARE = 0.8


@dataclass(frozen=True)
class Trial:
    """What a method made of the points."""

    method: str
    #: Its labels, or why it has none.
    labels: Ints | Note
    scores: dict[str, float] = field(default_factory=dict)


def try_clusterer(xy: Floats, options: MethodOptions, range_m: float) -> Trial:
    """Try a method of `clustering.METHODS`."""
    name, seed = options.method, options.seed
    return _attempt(
        name,
        lambda rows: clustering.cluster(xy[rows], name, options, range_m=range_m, seed=seed),
        xy,
        seed,
    )


def try_sites(
    seen: Observations, species: str | None, range_m: float, area: Area, options: MethodOptions
) -> Trial:
    """Try a method that has sites and no clusters, giving each site the records in its flight."""

    def label(rows: Ints) -> Ints:
        part = observe(
            without(seen.records, np.delete(seen.clustered, rows), Reason.FILTERED), options.as_of
        )
        picks = pick(
            part, fit(part, species, options), replace(area, projection=part.projection), options
        )
        sites, xy = KDTree(picks.xy[: options.k]), part.xy[seen.clustered[rows]]
        away_m, site = sites.query(xy, distance_upper_bound=FLIGHT_RANGES * range_m)
        return clustering.by_size(np.where(np.isfinite(away_m), site, clustering.NOISE))

    return _attempt(options.method, label, seen.xy[seen.clustered], options.seed)


def _attempt(method: str, label: Callable[[Ints], Ints], xy: Floats, seed: int) -> Trial:
    rng = np.random.default_rng(seed)
    size = int(np.ceil(RESAMPLED_SHARE * len(xy)))
    parts = [np.sort(rng.choice(len(xy), size, replace=False)) for _ in range(RESAMPLES)]
    try:
        again = [label(rows) for rows in parts]  # First, so that imports are not timed.
        start = time.process_time()
        labels = label(np.arange(len(xy)))
        seconds = time.process_time() - start
    except MissingExtraError:
        return Trial(method, Note("not_installed"))
    except NestfinderError as error:
        return Trial(method, Note("failed", error=str(error)))
    except Exception as error:  # A fault in one library must not cost the other methods' rows.
        return Trial(method, Note("failed", error=f"{type(error).__name__}: {error}"))
    alike = [indices.adjusted_rand(labels[r], its) for r, its in zip(parts, again, strict=True)]
    scores = {
        "clusters": labels.max() + 1,
        "noise": np.mean(labels == clustering.NOISE),
        **indices.internal(xy, labels, seed),
        "stability": np.mean(alike) if size < len(xy) and labels.max() >= 0 else np.nan,
        "seconds": seconds,
    }
    return Trial(method, labels, scores)
