"""Methods that cut the graph of each place's nearest neighbours, and so follow any shape."""

from typing import Any

import numpy as np

from nestfinder.clustering.settings import Settings
from nestfinder.errors import import_extra
from nestfinder.schema import Bools, Floats, Ints
from nestfinder.spatial.binning import places

NEIGHBOURS = 10
#: METIS wants whole weights. This is the weight of an edge of no length.
FULL_WEIGHT = 10_000


def spectral(xy: Floats, settings: Settings) -> Ints:
    """Spectral clustering (Shi and Malik 2000) of the neighbour graph."""
    from sklearn.cluster import SpectralClustering

    distinct = places(xy)
    model = SpectralClustering(
        settings.k, affinity="precomputed", assign_labels="cluster_qr", random_state=settings.seed
    )
    return model.fit_predict(_graph(distinct.xy, settings).toarray())[distinct.of_point]


def chameleon(xy: Floats, settings: Settings) -> Ints:
    """Chameleon (Karypis et al. 1999): cut the graph into small parts, then merge them.

    The pair with the greatest relative interconnectivity times squared relative closeness merges
    first. Simpler than the paper in that METIS bisects, not hMETIS. Parts that no edge joins stay
    apart, so there may be more than k.
    """
    from scipy.sparse.csgraph import connected_components

    distinct = places(xy)
    graph = _graph(distinct.xy, settings)
    labels = connected_components(graph, directed=False)[1].astype(np.intp)
    while (sizes := np.bincount(labels)).max() > max(1, len(labels) // (2 * settings.k + 20)):
        members = np.flatnonzero(labels == sizes.argmax())
        labels[members[_bisect(graph, members, settings.seed)[0]]] = len(sizes)
    return _merge(graph, labels, settings)[distinct.of_point]


def _graph(xy: Floats, settings: Settings) -> Any:
    """Edges to each place's neighbours, whose weight falls with distance beyond the range."""
    from sklearn.neighbors import kneighbors_graph

    graph = kneighbors_graph(xy, min(NEIGHBOURS, len(xy) - 1), mode="distance", p=settings.power)
    graph.data = np.ceil(FULL_WEIGHT / (1 + (graph.data / settings.range_m) ** 2))
    return graph.maximum(graph.T).tocsr()


def _bisect(graph: Any, members: Ints, seed: int) -> tuple[Bools, float, float]:
    """One half of a part, then the total and the mean weight of the edges that were cut."""
    pymetis = import_extra("pymetis", "clustering")
    part = graph[members][:, members]
    half = np.arange(len(members)) < len(members) // 2
    if part.nnz:
        sides = pymetis.part_graph(
            2,
            pymetis.CSRAdjacency(part.indptr, part.indices),
            eweights=part.data.astype(np.intp),
            options=pymetis.Options(seed=seed % 2**31, ufactor=500),
        ).vertex_part
        half = np.array(sides, bool) if 0 < sum(sides) < len(members) else half
    # Where there is nothing to cut, the part counts as tightly knit.
    cut = part[half][:, ~half].data
    return (half, cut.sum(), cut.mean()) if len(cut) else (half, FULL_WEIGHT, FULL_WEIGHT)


def _merge(graph: Any, labels: Ints, settings: Settings) -> Ints:
    """Merge the most alike pair of parts, until there are k or no two are joined."""

    def inner(label: int) -> tuple[float, float]:
        return _bisect(graph, np.flatnonzero(labels == label), settings.seed)[1:]

    edges, count = graph.tocoo(), labels.max() + 1
    total, mean = np.array([inner(label) for label in range(count)], float).T
    for _ in range(count - settings.k):
        one, other = labels[edges.row], labels[edges.col]
        if not (across := one < other).any():
            break
        pairs, pair = np.unique((one * count + other)[across], return_inverse=True)
        a, b = np.divmod(pairs, count)
        between, sizes = np.bincount(pair, edges.data[across]), np.bincount(labels)
        interconnectivity = 2 * between / (total[a] + total[b])
        within = (sizes[a] * mean[a] + sizes[b] * mean[b]) / (sizes[a] + sizes[b])
        closeness = between / np.bincount(pair) / within
        best = np.argmax(interconnectivity * closeness**2)
        labels = np.where(labels == b[best], a[best], labels)
        total[a[best]], mean[a[best]] = inner(a[best])
    return labels
