"""One method tried on the points: timed, scored, and tried again on parts of them."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from nestfinder import clustering
from nestfinder.clustering import indices
from nestfinder.errors import NestfinderError
from nestfinder.options import ClusterOptions
from nestfinder.schema import Floats, Ints

RESAMPLES = 5
RESAMPLED_SHARE = 0.8


@dataclass(frozen=True)
class Trial:
    """What a method made of the points. One that failed has no labels, and a note of why."""

    method: str
    labels: Ints | None = None
    scores: dict[str, float] = field(default_factory=dict)
    note: str = ""


def try_clusterer(
    method: str, xy: Floats, options: ClusterOptions, range_m: float, seed: int
) -> Trial:
    """Try a method of the table, with those of the options that it can follow."""
    dropped = clustering.methods.unfollowed(clustering.METHODS[method], options)
    options = replace(options, **{name: getattr(ClusterOptions, name) for name in dropped})

    def label(rows: Ints) -> Ints:
        return clustering.cluster(xy[rows], method, options, range_m=range_m, seed=seed)

    return attempt(method, label, xy, seed, list(dropped.values()))


def attempt(
    method: str, label: Callable[[Ints], Ints], xy: Floats, seed: int, unfollowed: list[str]
) -> Trial:
    """Try any function that labels the given rows of the points."""
    rng = np.random.default_rng(seed)
    size = int(np.ceil(RESAMPLED_SHARE * len(xy)))
    parts = [np.sort(rng.choice(len(xy), size, replace=False)) for _ in range(RESAMPLES)]
    try:
        again = [label(rows) for rows in parts]  # First, so that imports are not timed.
        start = time.process_time()
        labels = label(np.arange(len(xy)))
        seconds = time.process_time() - start
    except NestfinderError as error:
        return Trial(method, note=f"Failed: {error}")
    except Exception as error:  # A fault in one library must not cost the other methods' rows.
        return Trial(method, note=f"Failed: {type(error).__name__}: {error}")
    alike = [indices.adjusted_rand(labels[r], its) for r, its in zip(parts, again, strict=True)]
    scores = {
        "clusters": labels.max() + 1,
        "noise": np.mean(labels == clustering.NOISE),
        **indices.internal(xy, labels, seed),
        "stability": np.mean(alike) if size < len(xy) and labels.max() >= 0 else np.nan,
        "seconds": seconds,
    }
    note = f"Ran without {', '.join(unfollowed)}." if unfollowed else ""
    return Trial(method, labels, scores, note)
