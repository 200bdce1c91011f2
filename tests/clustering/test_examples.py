"""Worked examples from the textbooks, and planted truth for single methods."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, KMeans

from nestfinder.clustering import centroids, cluster, outliers
from nestfinder.clustering.choice import choose_k
from nestfinder.clustering.hierarchy import merges
from nestfinder.clustering.indices import adjusted_rand, distances_m, external, internal
from nestfinder.clustering.kmeans import elkan_steps, lloyd
from nestfinder.options import ClusterOptions
from nestfinder.spatial.binning import places
from nestfinder.spatial.projection import GEOD, ZONE_PITCH_M, Projection

SIX = np.array([[0, 0], [1, 2], [3, 1], [8, 8], [9, 10], [10, 7]], float)


def labels_of(xy, method="kmeans", seed=0, **options):
    return cluster(xy, method, ClusterOptions(**options), range_m=395, seed=seed)


def squared_error(xy, labels):
    return (distances_m(xy, labels) ** 2).sum()


@pytest.mark.parametrize("steps", [lloyd, elkan_steps])
def test_six_points_from_the_first_two(steps):
    centres = steps(places(SIX), SIX[:2], 300)
    assert centres == pytest.approx(np.array([[4 / 3, 1], [9, 25 / 3]]))


def test_the_iteration_limit_stops_after_the_first_step():
    centres = lloyd(places(SIX), SIX[:2], 1)
    assert centres == pytest.approx(np.array([[0, 0], [6.2, 5.6]]))


def test_eighty_points(shared):
    xy = pd.read_csv(shared / "textbook" / "eighty_points.csv").to_numpy()
    assert squared_error(xy, labels_of(xy, k=4)) == pytest.approx(149.954, abs=5e-4)
    choice = choose_k(xy, budget=5, range_m=1.5, seed=0)
    assert (choice.knee, choice.best_silhouette, choice.colonies) == (4, 4, 4)


def test_single_linkage_of_italian_cities():
    distances = [662, 877, 255, 412, 996, 295, 468, 268, 400, 754, 564, 138, 219, 869, 669]
    groups = [{city} for city in ("BA", "FI", "MI", "NA", "RM", "TO")]
    steps = merges("single", np.array(distances, float))
    for one, other, _, _ in steps:
        groups.append(groups[int(one)] | groups[int(other)])
    assert steps[:, 2].tolist() == [138, 219, 255, 268, 295]
    merged = [" ".join(sorted(group)) for group in groups[6:10]]
    assert merged == ["MI TO", "NA RM", "BA NA RM", "BA FI NA RM"]


@pytest.mark.parametrize(
    "method", ["dbscan", "optics", "hdbscan", "spectral", "chameleon", "kmeans"]
)
@pytest.mark.parametrize("seed", range(2))
def test_rings_come_apart_except_by_kmeans(method, seed):
    rng = np.random.default_rng(seed)
    ring = np.repeat([0, 1], [200, 400])
    turn = rng.uniform(0, 2 * np.pi, len(ring))
    radius_m = 1000 + 2000 * ring + rng.normal(0, 60, len(ring))
    xy = np.column_stack([np.cos(turn), np.sin(turn)]) * radius_m[:, None]
    score = adjusted_rand(ring, labels_of(xy, method, k=2))
    assert score < 0.2 if method == "kmeans" else score > 0.98


def test_washington_gives_the_same_centres_on_any_seed(shared):
    rows = pd.read_excel(shared / "washington" / "reports.xlsx", engine="calamine")
    rows = rows[rows["Lab Status"] == "Positive ID"]
    projection = Projection.fit(rows["Latitude"], rows["Longitude"])
    xy = projection.to_metres(rows["Latitude"], rows["Longitude"])
    first = labels_of(xy)
    assert all((labels_of(xy, seed=seed) == first).all() for seed in range(1, 40))
    centres, sizes = centroids(xy, first)
    latitude, longitude = projection.to_degrees(centres[:2])
    assert sizes.tolist() == [6, 5, 1, 1, 1]
    assert max(GEOD.inv(longitude, latitude, [-122.58828, -122.69955], [48.99596, 48.96599])[2]) < 5


@pytest.mark.parametrize("init", ["k-means++", "random", "farthest-first", "farthest-from-mean"])
@pytest.mark.parametrize("method", ["kmeans", "elkan", "minibatch", "bisecting"])
def test_every_start_finds_three_colonies(method, init, plant):
    xy, truth = plant([[0, 0], [8000, 0], [0, 20_000]])
    assert adjusted_rand(truth, labels_of(xy, method, k=3, init=init)) == 1


def test_gathering_costs_kmeans_under_a_thousandth(plant):
    xy, _ = plant(np.random.default_rng(1).uniform(0, 1e5, (200, 2)), 400)
    reference = KMeans(5, n_init=10, random_state=0).fit(xy).inertia_
    assert squared_error(xy, labels_of(xy)) < 1.001 * reference
    with_stray = np.vstack([xy, [ZONE_PITCH_M, 0]])
    assert squared_error(with_stray, labels_of(with_stray, k=6)) < 1.001 * reference


def test_dbscan_takes_the_range_as_its_eps():
    xy = np.random.default_rng(0).uniform(0, 20_000, (400, 2))
    labels = cluster(xy, "dbscan", ClusterOptions(), range_m=600, seed=0)
    assert adjusted_rand(DBSCAN(600, min_samples=2).fit_predict(xy), labels) == 1


@pytest.mark.parametrize(
    "method", ["dbscan", "optics", "hdbscan", "sting", "wavecluster", "clique"]
)
def test_a_lone_sighting_is_noise(method, plant):
    xy = np.vstack([plant([[0, 0], [5000, 0]])[0], [-30_000, 20_000]])
    assert labels_of(xy, method)[-1] == -1


@given(st.lists(st.tuples(st.integers(-5000, 5000), st.integers(-5000, 5000)), max_size=40))
def test_outliers_have_no_neighbour_within_four_ranges(points):
    xy = np.array([[90_000, 0], [90_000, 1], *points], float)
    assert (outliers(xy, 395) == ((cdist(xy, xy) <= 1580).sum(axis=1) == 1)).all()


def test_outliers_are_never_everything():
    assert not outliers(SIX * 1e4, 395).any()


@pytest.mark.parametrize("colonies", [1, 3, 8, 14])
def test_the_number_of_planted_colonies_is_suggested(colonies, plant):
    spots = np.random.default_rng(colonies).permutation(36)[:colonies]
    xy, _ = plant(np.column_stack(np.divmod(spots, 6)) * 5000, 15)
    assert choose_k(xy, budget=5, range_m=395, seed=0).colonies == colonies


def test_indices_of_a_case_worked_by_hand():
    xy = np.array([[0, 0], [2, 0], [10, 0], [12, 0], [99, 99]]) * 1000.0
    assert internal(xy, np.array([0, 0, 1, 1, -1]), 0) == pytest.approx(
        {
            "squared_error_km2": 4,
            "silhouette": (9 / 11 + 7 / 9) / 2,
            "davies_bouldin": 0.2,
            "calinski_harabasz": 50,
        }
    )
    scores = external(np.array([0, 0, 0, 1, 1]), np.array([0, 0, -1, -1, -1]))
    assert (scores["jaccard"], scores["fowlkes_mallows"]) == pytest.approx((1 / 4, 1 / 2))


def test_sampling_keeps_the_silhouette_of_many_small_clusters(plant):
    xy, truth = plant(np.column_stack(np.divmod(np.arange(3600), 60)) * 10_000, 5)
    assert internal(xy, truth, 0)["silhouette"] == pytest.approx(1 - 443 / 9700, abs=0.01)
