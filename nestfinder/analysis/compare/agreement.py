"""The places that several methods choose."""

from collections.abc import Mapping

import numpy as np
from scipy.spatial import KDTree

from nestfinder.schema import Floats


def agreed_places(
    sites: Mapping[str, Floats], radius_m: float, most: int
) -> tuple[Floats, list[list[str]]]:
    """The places where two or more methods have a site within the radius, and those methods.

    The place with most methods comes first, and a site counts towards one place only.

    >>> sites = {"a": np.array([[0.0, 0], [5000, 0]]), "b": np.array([[200.0, 0]])}
    >>> agreed_places(sites, 500, 5)
    (array([[100.,   0.]]), [['a', 'b']])
    """
    xy = np.vstack([np.empty((0, 2)), *sites.values()])
    names = list(sites)
    method = np.repeat(np.arange(len(names)), [len(own) for own in sites.values()])
    tree = KDTree(xy)
    pairs = tree.sparse_distance_matrix(tree, radius_m, output_type="ndarray")
    places: list[Floats] = []
    backers = []
    while len(pairs) and len(places) < most:
        near = np.zeros((len(xy), len(names)), bool)
        near[pairs["i"], method[pairs["j"]]] = True
        best = near.sum(axis=1).argmax()
        if near[best].sum() < 2:
            break
        members = pairs["j"][pairs["i"] == best]
        places.append(np.median(xy[members], axis=0))
        backers.append([names[index] for index in np.flatnonzero(near[best])])
        pairs = pairs[~np.isin(pairs["i"], members) & ~np.isin(pairs["j"], members)]
    return np.reshape(places, (-1, 2)), backers
