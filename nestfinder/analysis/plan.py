"""The plan of `report`: sites at once, and what its map shows when that is asked for."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import geopandas as gpd
import pandas as pd

from nestfinder import progress
from nestfinder.analysis import layers, sites
from nestfinder.analysis.alerts import alerts
from nestfinder.analysis.changes import changes, finds, new_rows, snapshot
from nestfinder.analysis.crews import Rounds, pick_for_crews
from nestfinder.analysis.fit import Fit, fit
from nestfinder.analysis.inputs import Area, read_area, usable
from nestfinder.analysis.observations import Observations, observe
from nestfinder.analysis.picking import Picks, method_named, pick
from nestfinder.analysis.results import Results
from nestfinder.analysis.site_ids import inherited, known_sites, position_ids
from nestfinder.analysis.summary import summarise, week_summary
from nestfinder.analysis.support import SUPPORT_RANGES, likeliest_site, supporters
from nestfinder.analysis.track_record import track_record
from nestfinder.errors import import_extra
from nestfinder.options import PlanOptions
from nestfinder.parallel import together
from nestfinder.planning.regions import Location, location
from nestfinder.reading import Intake
from nestfinder.reading.crews import read_crews
from nestfinder.reading.earlier import History, Snapshot, read_history
from nestfinder.schema import Ints, Kind


@dataclass(frozen=True)
class Planned:
    """What each step gave. `Results` describes the fields that it shares."""

    options: PlanOptions
    intake: Intake
    seen: Observations
    fit: Fit
    area: Area
    picks: Picks
    #: Where each pick's nest is, if it has one.
    locations: list[Location]
    #: For each record, the rank of the likeliest site that it supports, or 0.
    supported: Ints
    candidates: gpd.GeoDataFrame
    route: pd.DataFrame
    nests: pd.DataFrame
    rounds: Rounds | None
    summary: dict[str, Any]


@dataclass(frozen=True)
class Followed:
    """A plan as the sequel to an earlier one, or to none: its ids are final."""

    plan: Planned
    alerts: pd.DataFrame
    changes: pd.DataFrame
    history: History


def make_plan(source: Any, options: PlanOptions, *, fill_week: bool = False) -> Planned:
    """Read the sources, fit the model, choose the sites and share them out among any crews.

    With crews and `fill_week`, the budget is not `options.k` but what fits their days.
    """
    method_named(options.method)
    if options.geotiff:
        import_extra("rasterio", "geotiff")
    crews = None if options.crews is None else read_crews(options.crews, options)
    intake = usable(source, options)
    seen = observe(intake.records, options.as_of)
    fitted, area = fit(seen, intake.species, options), read_area(options.area, seen.projection)
    nests = _standing_nests(seen)
    if crews is None:
        picks, rounds = pick(seen, fitted, area, options), None
    else:
        picks, k, rounds = pick_for_crews(seen, fitted, area, crews, nests, options, fill=fill_week)
        options = replace(options, k=k)
    locations = [location(fitted.model.intensity, site.circle) for site in picks.sites]
    stops = picks.xy[: options.k if rounds is None or options.start else 0]
    route = sites.route(*seen.projection.to_degrees(stops), options.start)
    support = supporters(seen, picks, fitted.model.foraging_m, options.radius_m)
    supported = likeliest_site(seen.xy, picks, support, fitted.model.foraging_m)
    table = sites.table(seen, picks, locations, support, supported, route, options.radius_m)
    if rounds is not None:
        rounds = rounds.renamed(dict(zip(table["rank"].astype(str), table["site_id"], strict=True)))
    summary = summarise(intake, seen, fitted, options, picks, table, nests)
    return Planned(
        options,
        intake,
        seen,
        fitted,
        area,
        picks,
        locations,
        supported,
        table,
        route,
        nests,
        rounds,
        summary,
    )


def follow(plan: Planned, last: Snapshot | None, before: Snapshot | None) -> Followed:
    """Give the sites the ids that they had in the `last` plan, and compare them with `before`."""
    seen, k = plan.seen, plan.options.k
    new, known = new_rows(seen, before), known_sites(seen.records, last)
    ids = inherited(plan.candidates, k, known, finds(seen, new, before))
    renaming = dict(zip(plan.candidates["site_id"], ids, strict=True))
    candidates = plan.candidates.assign(site_id=pd.array(ids, dtype="str"))
    candidates = candidates.join(sites.last_visits(seen, candidates))
    rounds = plan.rounds and plan.rounds.renamed(renaming)
    now, far = snapshot(seen, candidates, k, known), alerts(seen, new)
    reach_m = plan.options.radius_m + SUPPORT_RANGES * plan.fit.model.foraging_m
    changed = changes(seen, candidates, now, before, new, far, reach_m)
    summary = plan.summary | week_summary(rounds, changed, before)
    plan = replace(plan, candidates=candidates, rounds=rounds, summary=summary)
    return Followed(plan, far, changed, History(now, before))


def follow_in_place(plan: Planned, folder: Path) -> Followed:
    """Follow the plan that this one is to replace in its folder.

    A second run on the same records keeps the first one's comparison. So does one with other
    options, unless the first had none to keep.
    """
    stored = read_history(folder)
    last, now = stored.plan, snapshot(plan.seen, plan.candidates, plan.options.k, plan.candidates)
    same_records = (last.date, last.fingerprints) == (now.date, now.fingerprints)
    same_sites = last.table.drop(columns="site_id").equals(now.table.drop(columns="site_id"))
    again = same_records and (same_sites or (stored.before and now.fingerprints is not None))
    return follow(plan, last, stored.before if again else last)


def bait_stations(plan: Planned) -> pd.DataFrame:
    """Where to put the next bait stations for the sites within the budget."""
    return sites.stations(plan.seen, plan.locations[: plan.options.k], plan.fit, plan.area)


def replayed(plan: Planned) -> pd.DataFrame:
    """The track record of plans like this one."""
    return track_record(plan.fit, plan.area, plan.options, plan.seen.southern)


def results(followed: Followed, stations: pd.DataFrame, record: pd.DataFrame) -> Results:
    """All that the output draws."""
    progress.announce("Drawing the map")
    plan = followed.plan
    seen, options = plan.seen, plan.options
    (surface, centroids), records = together(
        lambda: (
            layers.surface(plan.fit, seen.projection),
            layers.centroids(seen, plan.picks, plan.fit.range_m, options),
        ),
        lambda: layers.records(seen, plan.fit, plan.intake.species),
    )
    return Results(
        options=options,
        candidates=plan.candidates,
        regions=layers.regions(plan.locations, seen.projection),
        surface=surface,
        raster=layers.raster(seen, plan.fit, plan.picks.xy) if options.geotiff else None,
        centroids=centroids,
        stations=stations,
        track_record=record,
        route=plan.route,
        nests=plan.nests,
        alerts=followed.alerts,
        rounds=plan.rounds,
        changes=followed.changes,
        history=followed.history,
        records=records.assign(site=plan.supported),
        shown=plan.intake.shown,
        summary=plan.summary,
    )


def _standing_nests(seen: Observations) -> pd.DataFrame:
    standing = seen.used(Kind.NEST) & seen.records["standing"] & (seen.seasons_ago <= 0)
    nests = seen.records.loc[standing, ["latitude", "longitude", "date", "uncertainty_m"]]
    nests.insert(0, "site_id", position_ids("N", nests))
    return nests.join(sites.last_visits(seen, nests))
