"""Points pooled by the square that they fall in. Only occupied squares cost anything."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from nestfinder.schema import Floats, Ints

#: A square's key is its column times this, plus its row.
COLUMN = 2**32
#: Up to this many points, every pair of neighbours can be listed.
EXACT_POINTS = 4000

Rows = TypeVar("Rows", Floats, Ints)


def keys(xy: Floats, side_m: float, shift: float = 0.0) -> Ints:
    """One integer for each point's square. Adding 1 goes one north, adding COLUMN one east."""
    scaled = xy / side_m
    scaled += shift
    column, row = np.floor(scaled, out=scaled).astype(np.intp).T
    return column * COLUMN + row


def squares(xy: Floats, side_m: float, shift: float = 0.0) -> Ints:
    """Number the occupied squares in order of appearance, and give each point's."""
    # Mixing the key's halves keeps the hash table from piling up.
    return pd.factorize(keys(xy, side_m, shift).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15))[0]


def pool(xy: Floats, weight: Floats | None, label: Ints) -> tuple[Floats, Floats]:
    """Each label's weighted mean position and total weight. Labels run from 0, with no gap."""
    total = np.bincount(label, weight).astype(float)
    sums = [np.bincount(label, axis if weight is None else axis * weight) for axis in xy.T]
    return (np.array(sums) / total).T, total


def sums(label: Ints, values: Floats, labels: int = 0) -> Floats:
    """The sum of the values that have each label, for at least this many labels."""
    return np.asarray(np.bincount(label.ravel(), values.ravel(), labels), float)


def groups(xy: Floats, side_m: float) -> Ints:
    """Label points so that any within a third of `side_m` of each other share a label.

    Three lattices, each shifted by a third, cannot all cut through so small a group.
    """
    label, weight = squares(xy, side_m), None
    square = label
    for shift in (1 / 3, 2 / 3):
        xy, weight = pool(xy, weight, square)
        square = squares(xy, side_m, shift)
        label = square[label]
    return label


def pairs(first: Floats, second: Floats, within_m: float) -> tuple[Ints, Ints, Floats]:
    """Every pair of points, one from each set, within a distance: both indices, and how far."""
    from scipy.spatial import KDTree

    found = KDTree(first).sparse_distance_matrix(KDTree(second), within_m, output_type="ndarray")
    return found["i"], found["j"], found["v"]


@dataclass(frozen=True)
class Cells:
    """Groups of points: the mean of each, its weight, and the group that each point is in."""

    xy: Floats
    weights: Floats
    of_point: Ints

    def __len__(self) -> int:
        return len(self.xy)


def means(xy: Floats, group: Ints, weights: Floats | None = None) -> Cells:
    """The groups that these numbers, from 0 and with none left out, make of the points."""
    return Cells(*pool(xy, weights, group), group)


def place_numbers(xy: Floats) -> Ints:
    """Number the distinct positions from 0, in order of appearance."""
    return pd.factorize(xy[:, 0] + 1j * xy[:, 1])[0]


def places(xy: Floats) -> Cells:
    """Gather the points that are at the very same position."""
    return means(xy, place_numbers(xy))


def within_reach(xy: Floats, reach_m: float) -> Cells:
    """Places for a search of this reach: exact if they are few, else cells a quarter as wide."""
    return places(xy) if len(xy) <= EXACT_POINTS else on_grid(xy, reach_m / 4)


def on_grid(xy: Floats, side_m: float, weights: Floats | None = None) -> Cells:
    """Gather the points in square cells of this side."""
    return means(xy, squares(xy, side_m), weights)


def coarsen(xy: Floats, most: int, weights: Floats | None = None) -> Cells:
    """Gather the points in at most this many cells, about as fine as that allows."""
    if len(xy) <= most:
        return means(xy, place_numbers(xy), weights)
    sample = xy[:: max(1, len(xy) // (3 * most))]
    side_m = max(float(xy.max()), -float(xy.min()), 1.0)
    finest_m = side_m / 2**29
    while side_m > finest_m and (found := len(on_grid(sample, side_m))) < most / 2:
        side_m /= max(1.2, (most / 2 / found) ** 0.5)
    cells = on_grid(xy, max(side_m, finest_m), weights)
    while len(cells) > most:
        side_m *= 1.3
        wider = on_grid(cells.xy, max(side_m, finest_m), cells.weights)
        cells = Cells(wider.xy, wider.weights, wider.of_point[cells.of_point])
    return cells


def representatives(xy: Rows, most: int | None, seed: int) -> Rows:
    """At most this many of the points, drawn at random. Unlike cells, they keep the density."""
    if most is None or len(xy) <= most:
        return xy
    return xy[np.random.default_rng(seed).choice(len(xy), most, replace=False)]


def nearest(xy: Floats, centres: Floats, power: float = 2) -> Ints:
    """The index of the centre that is nearest to each point."""
    from scipy.cluster.vq import vq
    from scipy.spatial import KDTree

    if power == 2 and len(centres) <= 64:  # trying them all is quicker than a tree
        return vq(xy, centres, check_finite=False)[0].astype(np.intp)
    return KDTree(centres).query(xy, p=power, workers=-1 if len(xy) > 100_000 else 1)[1]
