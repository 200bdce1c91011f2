"""Points in metres to labels."""

from nestfinder.clustering.density import outliers
from nestfinder.clustering.methods import METHODS, Method, by_size, centroids, cluster
from nestfinder.clustering.settings import NOISE

__all__ = ["METHODS", "NOISE", "Method", "by_size", "centroids", "cluster", "outliers"]
