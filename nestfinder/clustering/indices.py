"""How good a clustering is: by its own shape, and against other labels."""

import numpy as np

from nestfinder.clustering import centroids
from nestfinder.clustering.settings import NOISE
from nestfinder.schema import Floats, Ints
from nestfinder.spatial.binning import representatives

INTERNAL = ("squared_error_km2", "silhouette", "davies_bouldin", "calinski_harabasz")
#: The silhouette and Davies-Bouldin are quadratic, so they see a sample of at most this size.
SAMPLE_POINTS = 2000
SAMPLE_CLUSTERS = 200
#: A smaller squared error is rounding, and no divisor.
LEAST_ERROR_M2 = 1e-6


def distances_m(xy: Floats, labels: Ints) -> Floats:
    """How far each point that is in a cluster lies from its centroid."""
    kept = labels != NOISE
    return np.hypot(*(xy[kept] - centroids(xy, labels)[0][labels[kept]]).T)


def internal(xy: Floats, labels: Ints, seed: int) -> dict[str, float]:
    """The indices that need no truth, without the noise. NaN where one is not defined."""
    from sklearn import metrics

    scores = dict.fromkeys(INTERNAL, np.nan)
    xy, labels = xy[labels != NOISE], labels[labels != NOISE]
    if not len(xy):
        return scores
    within_m2 = (distances_m(xy, labels) ** 2).sum()
    scores["squared_error_km2"] = within_m2 / 1e6
    if labels.max() > 0 and within_m2 > LEAST_ERROR_M2:
        scores["calinski_harabasz"] = metrics.calinski_harabasz_score(xy, labels)
    some = _sample(xy, labels, seed)
    if 1 < len(np.unique(labels[some])) < len(some):
        scores["silhouette"] = metrics.silhouette_score(xy[some], labels[some])
        scores["davies_bouldin"] = metrics.davies_bouldin_score(xy[some], labels[some])
    return scores


def external(reference: Ints, labels: Ints) -> dict[str, float]:
    """Agreement with reference labels, where 1 is perfect. Each noise point stands alone.

    >>> external(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]))["jaccard"]
    0.25
    """
    from sklearn import metrics

    reference, labels = _noise_apart(reference), _noise_apart(labels)
    (_, joined), (parted, both) = metrics.pair_confusion_matrix(reference, labels).tolist()
    return {
        "adjusted_rand": metrics.adjusted_rand_score(reference, labels),
        "jaccard": both / (both + joined + parted) if both + joined + parted else 1.0,
        "fowlkes_mallows": metrics.fowlkes_mallows_score(reference, labels),
        "nmi": metrics.normalized_mutual_info_score(reference, labels),
    }


def adjusted_rand(one: Ints, other: Ints) -> float:
    """The adjusted Rand index alone."""
    from sklearn.metrics import adjusted_rand_score

    return adjusted_rand_score(_noise_apart(one), _noise_apart(other))


def _noise_apart(labels: Ints) -> Ints:
    return np.where(labels == NOISE, -1 - np.arange(len(labels)), labels)


def _sample(xy: Floats, labels: Ints, seed: int) -> Ints:
    """Some rows of one district. Spread over too many clusters, each would be alone in its own."""
    rows = np.arange(len(xy))
    if len(xy) > SAMPLE_POINTS:
        middle = xy[np.random.default_rng(seed).integers(len(xy))]
        near = np.argsort(np.hypot(*(centroids(xy, labels)[0] - middle).T))[:SAMPLE_CLUSTERS]
        rows = rows[np.isin(labels, near)]
    return representatives(rows, SAMPLE_POINTS, seed)
