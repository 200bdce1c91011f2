"""The plan of `report`: sites at once, and what its map shows when that is asked for."""

from dataclasses import dataclass
from typing import Any

import geopandas as gpd
import pandas as pd

from nestfinder import progress
from nestfinder.analysis import layers, sites
from nestfinder.analysis.fit import Fit, fit
from nestfinder.analysis.inputs import Area, read_area, usable
from nestfinder.analysis.observations import Observations, observe
from nestfinder.analysis.picking import Picks, ground, method_named, pick
from nestfinder.analysis.results import Results
from nestfinder.analysis.summary import summarise
from nestfinder.errors import import_extra
from nestfinder.options import PlanOptions
from nestfinder.planning.regions import Belief, belief
from nestfinder.reading import Intake


@dataclass(frozen=True)
class Planned:
    """What each step gave. `Results` describes the last three."""

    options: PlanOptions
    intake: Intake
    seen: Observations
    fit: Fit
    area: Area
    picks: Picks
    #: Where each pick's nest is, if it has one.
    beliefs: list[Belief]
    candidates: gpd.GeoDataFrame
    route: pd.DataFrame
    summary: dict[str, Any]


def make_plan(source: Any, options: PlanOptions) -> Planned:
    """Read the sources, fit the model and choose the sites."""
    method_named(options.method)
    if options.geotiff:
        import_extra("rasterio", "geotiff")
    intake = usable(source, options)
    seen = observe(intake.records, options.as_of)
    fitted, area = fit(seen, intake.species, options), read_area(options.area, seen.projection)
    picks = pick(seen, fitted, area, options)
    beliefs = [belief(ground(fitted, area, options), site) for site in picks.xy]
    route = sites.route(*seen.projection.to_degrees(picks.xy[: options.k]), options.start)
    support = sites.support(seen, picks, sites.reach_m(fitted, options.radius_m))
    table = sites.table(seen, picks, beliefs, support, route, options.radius_m)
    summary = summarise(intake, seen, fitted, options, table)
    return Planned(options, intake, seen, fitted, area, picks, beliefs, table, route, summary)


def bait_stations(plan: Planned) -> pd.DataFrame:
    """Where to put the next bait stations for the sites within the budget."""
    return sites.stations(plan.seen, plan.beliefs[: plan.options.k], plan.fit, plan.area)


def results(plan: Planned, stations: pd.DataFrame) -> Results:
    """All that the output draws."""
    progress.announce("Drawing the map")
    seen, options = plan.seen, plan.options
    reach_m = sites.reach_m(plan.fit, options.radius_m)
    supported = sites.rank_of_rows(seen, plan.picks, options.k, reach_m)
    return Results(
        options=options,
        candidates=plan.candidates,
        regions=layers.regions(plan.beliefs, seen.projection),
        surface=layers.surface(plan.fit, seen.projection),
        raster=layers.raster(seen, plan.fit, plan.picks.xy) if options.geotiff else None,
        centroids=layers.centroids(seen, plan.picks, plan.fit.range_m, options),
        stations=stations,
        route=plan.route,
        records=layers.records(seen, plan.fit, plan.intake.species).assign(site=supported),
        shown=plan.intake.shown,
        summary=plan.summary,
    )
