from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from nestfinder.planning.rounds import Week, fill_in_order, one_more_day, schedule, shortest_path

HOUR = 3600


def on_a_road(hours_out, gain, work_hours, urgent=(), days=1):
    """One crew with eight-hour days, and jobs so many hours down one road."""
    x = np.append(0, hours_out) * HOUR
    return Week(
        np.abs(x[:, None] - x).astype(int),
        np.array([days]),
        np.array([8 * HOUR]),
        (np.array(work_hours) * HOUR).astype(int),
        np.array(gain, dtype=float),
        np.isin(np.arange(len(gain)), urgent),
    )


def done(days):
    return sorted(job for _, jobs in days for job in jobs)


def test_two_near_searches_beat_a_better_far_one():
    week = on_a_road([2, 0.2, 0.3], [1, 0.7, 0.6], [3, 3, 3])
    assert done(fill_in_order(week)) == [0]
    assert schedule(week) == [(0, [1, 2])]
    assert one_more_day(week, schedule(week)) == (0, [0])


def test_a_nest_outranks_any_searches_and_takes_the_first_day():
    week = on_a_road([0.1, 0.1, 3], [50, 40, 0], [3, 3, 1.5], urgent=[2])
    assert schedule(week) == [(0, [2])]
    assert schedule(replace(week, days=np.array([2]))) == [(0, [2]), (0, [0, 1])]


def test_a_job_out_of_reach_is_left():
    week = on_a_road([3], [1], [3])
    assert schedule(week) == []
    assert one_more_day(week, []) is None


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 3), st.integers(0, 25), st.integers(0, 1000))
def test_days_fit_and_are_no_worse_than_rank_order(crews, jobs, seed):
    rng = np.random.default_rng(seed)
    xy, urgent = rng.uniform(0, 2 * HOUR, (crews + jobs, 2)), rng.random(jobs) < 0.3
    week = Week(
        np.ceil(cdist(xy, xy)).astype(int),
        rng.integers(1, 4, crews),
        rng.integers(4, 11, crews) * HOUR,
        np.where(urgent, 5400, 10_800),
        rng.random(jobs) * ~urgent,
        urgent,
    )
    days, plain = schedule(week, iterations=100), done(fill_in_order(week))
    assert days == schedule(week, iterations=100)
    assert len(set(done(days))) == len(done(days))
    assert (np.bincount([crew for crew, _ in days], minlength=crews) <= week.days).all()
    for crew, some in days:
        places = [crew, *(crews + job for job in some), crew]
        spent = week.travel_s[places[:-1], places[1:]].sum() + week.work_s[some].sum()
        assert spent <= week.day_s[crew]
    ours = urgent[done(days)].sum(), week.gain[done(days)].sum() + 0.01
    assert ours >= (urgent[plain].sum(), week.gain[plain].sum())


@pytest.mark.parametrize("places", range(9))
def test_a_short_route_is_the_shortest(places):
    xy = np.random.default_rng(places).uniform(0, 50_000, (places, 2))
    apart_m = cdist(xy, xy)
    path = shortest_path(apart_m)
    assert sorted(path) == list(range(places))
    paths = np.array([(0, *rest) for rest in permutations(range(1, places))])
    least_m = apart_m[paths[:, :-1], paths[:, 1:]].sum(axis=1).min()
    assert apart_m[path[:-1], path[1:]].sum() == pytest.approx(least_m, abs=places)


def test_a_long_route_follows_a_ring():
    angle = np.random.default_rng(0).permutation(200) * 2 * np.pi / 200
    xy = 10_000 * np.column_stack([np.cos(angle), np.sin(angle)])
    path = shortest_path(cdist(xy, xy))
    assert np.hypot(*np.diff(xy[path], axis=0).T).sum() < 2 * np.pi * 10_000
