"""Methods that join the dense cells of a grid. Only occupied cells are ever held."""

import numpy as np
import pandas as pd

from nestfinder.clustering.settings import LEAST, NOISE, Settings
from nestfinder.schema import Bools, Floats, Ints
from nestfinder.spatial import binning

#: Steps to the cells that share a side with a cell, and then a corner too: one of each pair.
SIDES = (1, binning.COLUMN)
AROUND = (*SIDES, binning.COLUMN + 1, binning.COLUMN - 1)
#: The low-pass filter of the Cohen-Daubechies-Feauveau (2,2) wavelet, by offset.
LOW_PASS = {-2: -1 / 8, -1: 2 / 8, 0: 6 / 8, 1: 2 / 8, 2: -1 / 8}


def sting(xy: Floats, settings: Settings) -> Ints:
    """STING (Wang et al. 1997): descend a quadtree into relevant cells, and join its leaves.

    A leaf is a range wide, and relevant if the block of nine around it is dense. Simpler than the
    paper in that a cell keeps its count alone, with no distribution or confidence interval.
    """
    relevant = np.ones(len(xy), bool)
    for ranges in (16, 8, 4):
        relevant[relevant] = _crowded(binning.keys(xy[relevant], ranges * settings.range_m))
    keys = binning.keys(xy, settings.range_m)
    counts = pd.Series(keys[relevant]).value_counts()
    steps = (0, *AROUND, *np.negative(AROUND))
    block = sum(counts.reindex(counts.index + step, fill_value=0).to_numpy() for step in steps)
    return _regions(keys, counts.index[block >= LEAST].to_numpy(), AROUND)


def wavecluster(xy: Floats, settings: Settings) -> Ints:
    """WaveCluster (Sheikholeslami et al. 1998): join the high cells of a wavelet transform.

    Counts in cells a range wide are filtered and halved along each axis. Simpler than the paper in
    that there is one level, and any coefficient above zero counts as high.
    """
    signal = pd.Series(binning.keys(xy, settings.range_m)).value_counts()
    for step in SIDES:
        shifted = [signal.set_axis(signal.index + at * step) * tap for at, tap in LOW_PASS.items()]
        signal = pd.concat(shifted)
        signal = signal[(signal.index + step // 2) // step % 2 == 0].groupby(level=0).sum()
    high = signal.index[signal > 0].to_numpy() // 2
    # A coefficient is centred on an even cell, so its own cell starts half a range before that.
    labels = _regions(binning.keys(xy + settings.range_m / 2, 2 * settings.range_m), high, SIDES)
    return np.where(_crowded(labels), labels, NOISE)


def clique(xy: Floats, settings: Settings) -> Ints:
    """CLIQUE (Agrawal et al. 1998): dense units within dense intervals, joined by their sides.

    Units are two ranges wide. Simpler than the paper in that only clusters in both dimensions are
    kept, and they get no minimal description.
    """
    side_m = 2 * settings.range_m
    keys = binning.keys(xy, side_m)
    candidates = keys[_crowded(xy[:, 0] // side_m) & _crowded(xy[:, 1] // side_m)]
    return _regions(keys, candidates[_crowded(candidates)], SIDES)


def _crowded(keys: Ints | Floats) -> Bools:
    """Whether each point's cell holds enough points for a cluster."""
    _, cell, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[cell] >= LEAST


def _regions(keys: Ints, dense: Ints, steps: tuple[int, ...]) -> Ints:
    """Label the points by the connected group of dense cells that their own cell is in."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    cells = pd.Index(np.unique(dense))
    beside = np.array([cells.get_indexer(cells + step) for step in steps])
    step, cell = np.nonzero(beside >= 0)
    touching = coo_array((np.ones(len(cell)), (cell, beside[step, cell])), (len(cells),) * 2)
    regions = connected_components(touching, directed=False)[1]
    return np.append(regions, NOISE)[cells.get_indexer(keys)]
