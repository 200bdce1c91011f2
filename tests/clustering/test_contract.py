"""What every method in the table promises."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from nestfinder import MissingExtraError, OptionError
from nestfinder.clustering import METHODS, centroids, cluster
from nestfinder.clustering.indices import adjusted_rand
from nestfinder.options import ClusterOptions
from nestfinder.spatial.projection import ZONE_PITCH_M

NESTS = np.array([[0, 0], [9000, 1000], [-2000, -12_000], [15_000, 14_000]], float)
CHANGES = {"metric": "manhattan", "init": "random", "restarts": 3, "max_iter": 20}
every_method = pytest.mark.parametrize("method", METHODS)


def run(xy, method, seed=0, **options):
    return cluster(np.array(xy, float), method, ClusterOptions(**options), range_m=395, seed=seed)


def assert_recovers(xy, labels, nests):
    largest = centroids(xy, labels)[0][: len(nests)]
    assert cdist(nests, largest).min(axis=1).max() < 200


@every_method
@pytest.mark.parametrize("seed", range(3))
def test_recovers_planted_colonies(method, seed, plant):
    xy, truth = plant(NESTS, [20, 40, 60, 30], seed)
    labels = run(xy, method, seed, k=4)
    assert_recovers(xy, labels, NESTS)
    assert adjusted_rand(truth, labels) > 0.9


@every_method
def test_recovers_one_colony(method, plant):
    xy, _ = plant(NESTS[:1])
    assert_recovers(xy, run(xy, method, k=1), NESTS[:1])


@every_method
def test_recovers_colonies_on_two_continents(method, plant):
    nests = NESTS + np.outer([0, 1, 1, 1], [ZONE_PITCH_M, 0])
    xy, _ = plant(nests)
    assert_recovers(xy, run(xy, method, k=4), nests)


def test_too_small_a_budget_goes_to_the_continent_with_most_sightings(plant):
    xy, truth = plant([[0, 0], [ZONE_PITCH_M, 0]], [10, 30])
    assert (run(xy, "kmeans", k=1) == truth - 1).all()


@every_method
def test_many_points_and_a_distant_stray_take_little_memory(method, plant):
    xy = np.vstack([plant(NESTS, 15_000)[0], [ZONE_PITCH_M, 1e6]])
    run(xy[:50], method)  # Imports are not what is measured.
    tracemalloc.start()
    labels = run(xy, method, k=5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300e6
    assert_recovers(xy, labels, NESTS)


@every_method
@settings(max_examples=15)
@given(
    spots=st.lists(st.tuples(st.integers(-4, 4), st.integers(-2, 2)), min_size=1, max_size=25),
    scale_m=st.sampled_from([0.001, 200, 50_000]),
    k=st.integers(1, 8),
)
@pytest.mark.filterwarnings("error")
def test_labels_are_in_order_of_size_and_repeatable(method, spots, scale_m, k):
    xy = np.array(spots) * scale_m
    labels = run(xy, method, k=k)
    sizes = np.bincount(labels + 1)[1:]
    assert labels.shape == (len(xy),)
    assert labels.dtype == np.intp
    assert (sizes > 0).all()
    assert (np.diff(sizes) <= 0).all()
    assert len(sizes) <= len(set(spots))
    if "k" in METHODS[method].follows:
        assert labels.min() == 0
        assert len(sizes) <= k
    assert (labels == run(xy, method, k=k)).all()


@every_method
def test_one_point_is_one_cluster_and_none_is_none(method):
    assert run([[3, 4]], method).tolist() == [0]
    assert run(np.empty((0, 2)), method).tolist() == []


@every_method
@pytest.mark.parametrize("option", CHANGES)
def test_an_option_is_followed_or_refused(method, option, plant):
    xy, _ = plant(NESTS)
    change = {option: CHANGES[option]}
    if option in METHODS[method].follows:
        assert run(xy, method, k=4, **change).max() >= 2
    else:
        with pytest.raises(OptionError, match=f"{method} cannot follow --{option[:3]}"):
            run(xy, method, **change)


@pytest.mark.parametrize("method", [name for name in METHODS if "metric" in METHODS[name].follows])
def test_each_metric_gives_its_own_clusters(method):
    xy = np.random.default_rng(0).uniform(0, 8000, (200, 2))
    metrics = ("euclidean", "manhattan", "chebyshev")
    assert len({run(xy, method, k=12, metric=metric).tobytes() for metric in metrics}) == 3


@pytest.mark.parametrize(
    ("method", "module"), [("som", "minisom"), ("fcm", "skfuzzy"), ("chameleon", "pymetis")]
)
def test_a_missing_extra_is_named(method, module, plant, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match=r"\[clustering\]"):
        run(plant(NESTS)[0], method)


def test_importing_loads_no_heavy_library():
    script = "import sys, nestfinder.clustering; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sklearn", "minisom", "skfuzzy", "pymetis"} & set(loaded)
