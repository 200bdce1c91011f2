"""Plan with what was known on a day, and score the plan on the nests found later."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.spatial import KDTree

from nestfinder import clustering, progress, seasons
from nestfinder.analysis.fit import fit
from nestfinder.analysis.inputs import Area, input_paths, read_area, usable
from nestfinder.analysis.observations import Observations, observe, without
from nestfinder.analysis.picking import pick, rules
from nestfinder.errors import InputError, OptionError
from nestfinder.options import BacktestOptions, ClusterOptions, ReadOptions
from nestfinder.planning.greedy import Rules
from nestfinder.planning.sites import finds, on_heat_map
from nestfinder.reading import Intake, load
from nestfinder.schema import Floats, Kind, Reason
from nestfinder.seasons import season
from nestfinder.spatial import binning

#: A control that depends on chance is drawn this many times.
DRAWS = 20
RESAMPLES = 1000
#: The shifted control moves each site this many radii.
SHIFT_RADII = 4
#: The hit score's ground is the squares, this many radii wide, that hold a record or a nest.
GROUND_RADII = 10


@dataclass(frozen=True, repr=False)
class Scores:
    """How a plan and its controls would have done."""

    #: A row for each method: nests_found, share_with_find and hit_score, with 95% intervals.
    table: pd.DataFrame
    #: The nests found by the first n sites, a column for each method.
    by_budget: pd.DataFrame
    later_nests: int
    #: The nests that the plan expected in its circles.
    stated: float
    intake: Intake
    options: BacktestOptions
    inputs: list[Path]


def backtest(source: Any, chosen: BacktestOptions) -> Scores:
    """Score the plan of the day `as_of`, and its controls, on the nests in `source` found later."""
    if chosen.as_of is None:
        raise OptionError("A back-test needs the day of the plan. Give --as-of YYYY-MM-DD.")
    intake = usable(source, chosen)
    seen = whole = observe(intake.records, chosen.as_of)
    if chosen.sightings_only:
        rest = without(intake.records, np.flatnonzero(whole.used(Kind.NEST)), Reason.FILTERED)
        replace(intake, records=rest).require_used()
        seen = observe(rest, chosen.as_of)
    area = read_area(chosen.area, seen.projection)
    nests = later_nests(source, chosen, chosen.until, area)
    if not len(nests):
        until = chosen.until or "the end of its season"
        raise InputError(
            f"No nest was found after {chosen.as_of} and by {until}. "
            "Add dated nests (kind = nest), choose an earlier --as-of, or widen any --area."
        )
    rng = np.random.default_rng(chosen.seed)
    fitted = fit(seen, intake.species, chosen)
    picks = pick(seen, fitted, area, chosen)
    sites, stated = picks.xy[: chosen.k], float(picks.adds[: chosen.k].sum())
    known = whole.records[whole.used(Kind.NEST) & whole.current]
    known_xy = seen.projection.to_metres(known["latitude"], known["longitude"])
    allowed = rules(area, chosen)
    plans = {chosen.method: [sites]} | _controls(seen, allowed, chosen, sites, known_xy, rng)
    plans["heat map"] = [on_heat_map(fitted.model, chosen.radius_m, allowed, chosen.k)]
    land = _land(np.vstack([seen.xy[seen.positive], nests]), chosen.radius_m, rng)

    rows, curves = [], {}
    for name, draws in progress.track(plans.items(), "Scoring", len(plans)):
        each = pd.DataFrame([finds(draw, nests, chosen.radius_m) for draw in draws])
        found = each.fillna(0).to_numpy(dtype=float)
        if name == "forage":
            both = -fitted.model.intensity.at(np.vstack([nests, land]), chosen.radius_m / 5)
            hits = _hit_scores(both[: len(nests)], both[len(nests) :])
        else:
            apart = ([KDTree(draw).query(xy)[0] for xy in (nests, land)] for draw in draws)
            hits = np.mean([_hit_scores(*pair) for pair in apart], axis=0)
        rows.append({"method": name, "sites": found.shape[1], **_scores(found, hits, rng)})
        curves[name] = pd.Series(found.mean(axis=0).cumsum()).rename(lambda n: n + 1)
    inputs = input_paths(intake, chosen)
    return Scores(
        pd.DataFrame(rows), pd.DataFrame(curves), len(nests), stated, intake, chosen, inputs
    )


def later_nests(source: Any, options: ReadOptions, until: date | None, area: Area) -> Floats:
    """The nests that became known after `as_of`, in metres.

    They count up to `until` or else to the season's end. A second report of a nest that was
    already known is not a find, nor is an earlier season's nest, nor one outside `area`.
    """
    as_of = np.datetime64(options.as_of, "s")
    if until and np.datetime64(until) <= as_of:
        raise OptionError(
            f"--until {until} is not after --as-of {options.as_of}. Give a later day."
        )
    records = load(source, replace(options, as_of=None)).records
    nests = records[records["used"] & (records["kind"] == Kind.NEST)]
    known = seasons.known(nests)
    now, seen = season(as_of, nests["latitude"]), seasons.seen(nests)
    in_time = known <= np.datetime64(until) if until else season(known, nests["latitude"]) == now
    later = nests[(known > as_of) & in_time & (season(seen, nests["latitude"]) >= now)]
    xy = area.projection.to_metres(later["latitude"], later["longitude"])
    return xy[area.holds(xy)]


def _controls(
    seen: Observations,
    allowed: Rules,
    options: BacktestOptions,
    sites: Floats,
    known: Floats,
    rng: Generator,
) -> dict[str, list[Floats]]:
    """Other ways to spend the same budget, from this season's records where there are any."""
    k, radius_m = options.k, options.radius_m
    recent = seen.clustered[seen.current[seen.clustered]]
    xy = seen.xy[recent if len(recent) else seen.clustered]

    def first(points: Floats) -> Floats:
        """The first k that keep the rules for sites."""
        taken = np.zeros((0, 2))
        for point in points[allowed.allows(points)]:
            if len(taken) == k:
                break
            if np.hypot(*(taken - point).T).min(initial=np.inf) >= allowed.separation_m:
                taken = np.vstack([taken, point])
        return taken

    def largest(method: str, range_m: float, seed: int) -> Floats:
        labels = clustering.cluster(xy, method, ClusterOptions(k=k), range_m=range_m, seed=seed)
        return first(clustering.centroids(xy, labels)[0])

    def some(points: Floats) -> list[Floats]:
        points = points[allowed.allows(points)]
        count = min(len(points), 10 * k + 1000 * bool(allowed.separation_m))
        return [first(rng.choice(points, count, replace=False)) for _ in range(DRAWS)]

    def moved(points: Floats, distance_m: float) -> Floats:
        angle = rng.uniform(0, 2 * np.pi, len(points))
        return points + distance_m * np.column_stack([np.cos(angle), np.sin(angle)])

    controls = {
        "k-means++": [largest("kmeans", radius_m, options.seed)],
        **{f"DBSCAN, {m:,.0f} m": [largest("dbscan", m, 0)] for m in (radius_m, 2 * radius_m)},
        "random sightings": some(xy),
        "shifted sites": [moved(sites, SHIFT_RADII * radius_m) for _ in range(DRAWS)],
    }
    if len(known):
        controls["beside known nests"] = [moved(draw, radius_m / 2) for draw in some(known)]
    return controls


def _land(xy: Floats, radius_m: float, rng: Generator) -> Floats:
    """Points spread evenly over the ground that has records."""
    side_m = GROUND_RADII * radius_m
    squares = np.floor(binning.pool(xy, None, binning.squares(xy, side_m))[0] / side_m)
    return (rng.choice(squares, 10_000) + rng.random((10_000, 2))) * side_m


def _hit_scores(nests: Floats, ground: Floats) -> Floats:
    """The share of the ground searched before each nest, going from low values to high."""
    ground = np.sort(ground)
    return (
        (np.searchsorted(ground, nests) + np.searchsorted(ground, nests, "right")) / 2 / len(ground)
    )


def _scores(found: Floats, hits: Floats, rng: Generator) -> dict[str, float]:
    """Each score with its bootstrap interval: over sites for finds, and over nests for hits."""
    by_site = found if found.size else np.zeros((1, 1))
    draw = rng.integers(len(by_site), size=(RESAMPLES, 1))
    again = by_site[draw, rng.integers(by_site.shape[1], size=(RESAMPLES, by_site.shape[1]))]
    samples = {
        "nests_found": (by_site.sum(axis=1).mean(), again.sum(axis=1).clip(max=len(hits))),
        "share_with_find": ((by_site > 0).mean(), (again > 0).mean(axis=1)),
        "hit_score": (hits.mean(), [rng.choice(hits, len(hits)).mean() for _ in range(RESAMPLES)]),
    }
    scores: dict[str, float] = {}
    for name, (value, resampled) in samples.items():
        low, high = np.quantile(resampled, [0.025, 0.975])
        scores |= {name: float(value), f"{name}_low": float(low), f"{name}_high": float(high)}
    return scores
