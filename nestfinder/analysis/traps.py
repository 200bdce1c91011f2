"""The layout of `traps`: new traps, those that stand already, and the zones to watch."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from nestfinder import progress, seasons
from nestfinder.analysis.fit import Fit, fit
from nestfinder.analysis.grounds import ashore
from nestfinder.analysis.inputs import read_area
from nestfinder.analysis.observations import Observations, observe
from nestfinder.analysis.picking import rules
from nestfinder.analysis.site_ids import position_ids
from nestfinder.errors import InputError, OptionError
from nestfinder.model.parameters import SAME_STATION_M
from nestfinder.model.sources import Points, joined
from nestfinder.options import TrapOptions
from nestfinder.planning import traps
from nestfinder.reading import Intake, load
from nestfinder.schema import Floats, Kind, Reason
from nestfinder.spatial import binning

#: A trap that has not been checked for this long is taken to be down.
STANDING_DAYS = 120
#: Without an area, traps keep to the mapped land within this distance of the records.
SHORE_REACH_M = 200_000
#: The shares covered are counted on this many random nests.
SAMPLE = 40_000


@dataclass(frozen=True)
class Layout:
    options: TrapOptions
    intake: Intake
    #: Its date is the day that the layout is for.
    seen: Observations
    fit: Fit
    #: The new traps, best first: rank, trap_id, latitude, longitude, covered.
    sites: pd.DataFrame
    #: The traps that stand already: latitude, longitude.
    standing: pd.DataFrame
    #: The share of the nests covered by the standing traps and 0, 1, ... up to 2n new ones.
    covered: Floats

    @property
    def for_queens(self) -> bool:
        """Whether it is for spring, when the only hornets are queens."""
        return bool(_month(self.seen.date, self.seen.southern) % 12 < seasons.SPRING_MONTHS)

    @cached_property
    def zones(self) -> gpd.GeoDataFrame:
        """The ground that holds each level of the nests: level, area_km2, geometry."""
        progress.announce("Drawing the zones")
        shapes = traps.zones(self.fit.model.intensity, self.fit.range_m / 3)
        return gpd.GeoDataFrame(
            {"level": traps.ZONE_LEVELS, "area_km2": (shapely.area(shapes) / 1e6).round(2)},
            geometry=shapely.make_valid(list(map(self.seen.projection.shape_to_degrees, shapes))),
            crs=4326,
        )


def lay_out(source: Any, options: TrapOptions) -> Layout:
    """Read the sources, fit the model for the day that the traps are for, and place them."""
    progress.announce("Reading")
    intake = load(source, options)
    intake.require_used()
    records = intake.records
    latest = options.as_of or latest_day(records)
    southern = bool((records["latitude"][records["used"]] < 0).mean() > 0.5)
    day = trapping_day(latest, southern, given=options.as_of is not None)
    seen = observe(records, day)
    if not seen.positive.any():
        raise InputError(
            "Every row is an empty trap or a search that found nothing, so nothing says where "
            "hornets would be. Give the file of sightings, nests or catches as well."
        )
    fitted, area = fit(seen, intake.species, options), read_area(options.area, seen.projection)
    intensity, standing = fitted.model.intensity, _standing(seen, day if options.as_of else latest)

    progress.announce("Placing the traps")
    allowed = rules(area, options)
    if options.area is None:
        allowed = replace(allowed, allows=ashore(seen, SHORE_REACH_M))
    xy = traps.place(intensity, options.radius_m, allowed, 2 * options.n, standing)
    if not len(xy):
        raise OptionError(
            "No ground inside --area is near enough to the records to expect a nest there. "
            "Check the area's position, or widen it."
        )
    nests = joined(*intensity.sample(SAMPLE))
    nests = Points(nests.xy, nests.weight * area.holds(nests.xy))
    covered = traps.covered(nests, np.vstack([standing, xy]), options.radius_m)[len(standing) :]

    sites = _positions(seen, xy[: options.n])
    sites.insert(0, "trap_id", position_ids("T", sites))
    sites.insert(0, "rank", sites.index + 1)
    sites["covered"] = covered[1 : len(sites) + 1].round(4)
    return Layout(options, intake, seen, fitted, sites, _positions(seen, standing), covered)


def latest_day(records: pd.DataFrame) -> date | None:
    """The day of the latest used record of any kind."""
    day = seasons.seen(records)[records["used"]].max()
    return None if pd.isna(day) else day.date()


def trapping_day(latest: date | None, southern: bool, *, given: bool) -> date | None:
    """The day that a layout is for: this one or, once its season is over, the next one's first.

    A day that the user has `given` is too late in winter. The last record's day is too late once
    queens fly, because such records are those of a season that has ended.

    >>> [str(trapping_day(date(2024, 10, 20), False, given=given)) for given in (True, False)]
    ['2024-10-20', '2025-04-01']
    """
    month = _month(latest, southern)
    if month % 12 >= (seasons.WINTER_MONTH if given else seasons.QUEENS_MONTH):
        return seasons.first_day(12 * (int(month) // 12 + 1), southern)
    return latest


def _month(day: date | None, southern: bool) -> float:
    return float(seasons.season_month(day, -1 if southern else 1))


def _standing(seen: Observations, day: date | None) -> Floats:
    """The traps that were checked lately, and those on a sheet that is not stale."""
    records = seen.records
    waiting = (records["reason"] == Reason.NOT_CHECKED) & records["latitude"].notna()
    rows = records[seen.used(Kind.TRAP) | waiting]
    checked = seasons.seen(rows)
    checked = checked.fillna(checked.groupby(rows["file"], observed=True).transform("max"))
    days_ago = seasons.day_numbers(day) - seasons.day_numbers(checked)
    rows = rows[~(days_ago > STANDING_DAYS)]
    xy = seen.projection.to_metres(rows["latitude"].to_numpy(), rows["longitude"].to_numpy())
    return binning.means(xy, binning.groups(xy, SAME_STATION_M)).xy


def _positions(seen: Observations, xy: Floats) -> pd.DataFrame:
    latitude, longitude = seen.projection.to_degrees(xy)
    return pd.DataFrame({"latitude": latitude, "longitude": longitude}).round(6)
