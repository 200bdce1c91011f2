"""The table of `status`: each season's finds, spread, nests left and freedom, on any ground."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor
from typing import Any

import numpy as np
import pandas as pd

from nestfinder import progress, seasons
from nestfinder.analysis.fit import Fit, fit, given_range_m, queens_range_m
from nestfinder.analysis.freedom import Outlook, Watch
from nestfinder.analysis.grounds import Ground, on_plane
from nestfinder.analysis.inputs import read_area
from nestfinder.analysis.observations import Observations, observe
from nestfinder.analysis.tallies import SQUARE_KM2, Tallies
from nestfinder.analysis.traps import latest_day
from nestfinder.errors import InputError
from nestfinder.model.freedom import Survivors
from nestfinder.options import StatusOptions
from nestfinder.planning.effort import TARGET
from nestfinder.reading import Intake, load
from nestfinder.reading.areas import read_areas
from nestfinder.schema import Kind, Reason, Status

_LEFT = ["nests_left", "nests_left_low", "nests_left_high"]
COLUMNS = ["season", "sightings", "nests_found", *_LEFT, "occupied_km2", "spread_km", "freedom"]
COLUMNS += ["nests_destroyed", "caught", "traps", "searches", "blanks"]
#: A confirmed row that is left out for one of these reasons still shows that a hornet was there.
_UNPLACED = [
    *(Reason.OBSCURED, Reason.NO_POSITION, Reason.UNREADABLE_POSITION, Reason.ZERO_POSITION),
    *(Reason.LOST_POINT, Reason.OUT_OF_RANGE, Reason.FLAGGED_POSITION, Reason.PLACEHOLDER),
    *(Reason.LOST_SIGN, Reason.SWAPPED, Reason.MISPLACED_POINT, Reason.AT_SEA, Reason.IMPRECISE),
    *(Reason.NO_MEASURE, Reason.BAD_BEARING, Reason.BAD_TIME, Reason.BAD_DAYS, Reason.UNKNOWN_KIND),
]


@dataclass(frozen=True)
class Assessment:
    options: StatusOptions
    intake: Intake
    seen: Observations
    fit: Fit
    watch: Watch
    #: All that is judged, and the records on it.
    ground: Ground
    tallies: Tallies
    #: With COLUMNS. `blanks` holds the codes of the reasons for a row's missing figures.
    seasons: pd.DataFrame
    #: The same for each polygon of `options.by`, with its name as `area`.
    areas: pd.DataFrame | None

    @cached_property
    def outlook(self) -> Outlook | None:
        """What it would take to reach the target, unless that is reached or nothing is known."""
        if self.seasons["freedom"].iloc[-1] >= TARGET or not len(self.tallies):
            return None
        progress.announce("Working out the effort")
        return self.watch.outlook(self.ground, int(self.tallies.season.min()))

    @cached_property
    def verdict(self) -> str:
        """The code of the sentence that sums it up."""
        *earlier, now = self.seasons.itertuples()
        ever = any(row.freedom == 0 for row in earlier)
        if now.freedom == 0:
            if not ever or earlier[-1].freedom != 0:
                return "back" if ever else "new"
            # Counts of squares that differ by two standard errors, as Poisson counts would.
            squares = np.array([now.occupied_km2, self.occupied_a_year_ago_km2]) / SQUARE_KM2
            change = (squares[0] - squares[1]) / max(squares.sum(), 1) ** 0.5
            if change <= -2:
                return "retreating"
            leapt = 1000 * now.spread_km > 2 * self.watch.dispersal_m
            return "spreading" if change >= 2 or leapt else "steady"
        if pd.isna(now.freedom):
            return "near" if len(self.tallies) else "unknown"
        if now.freedom >= TARGET:
            return "gone" if ever else "absent"
        if not ever:
            return "unproven_absent"
        early = self.watch.evidence.now % 12 < 2 * seasons.SPRING_MONTHS
        return "early" if early and earlier[-1].freedom == 0 else "unproven"

    @property
    def occupied_a_year_ago_km2(self) -> float:
        """The ground on which last season's finds lay by this date."""
        season, month = divmod(self.watch.evidence.now, 12)
        then = (self.tallies.season == season - 1) & (self.tallies.month <= month)
        return len(self.tallies[then].squares()) * SQUARE_KM2

    @property
    def undated_finds(self) -> int:
        """The confirmed hornets and nests that `as_of` leaves out for want of a date."""
        records = self.seen.records
        return int((_shows_hornet(records) & (records["reason"] == Reason.UNDATED)).sum())

    @property
    def open_reports(self) -> int:
        """The unverified reports on the ground in this season and the one before."""
        rows = (self.seen.records["reason"] == Reason.UNVERIFIED) & (self.seen.seasons_ago <= 1)
        return len(self.ground.rows(self.seen.xy[rows]))


def assess(source: Any, options: StatusOptions) -> Assessment:
    """Read the sources, fit the model, and judge every season up to that of the last record."""
    progress.announce("Reading")
    polygons = None if options.by is None else read_areas(options.by)
    intake = load(source, options)
    intake.require_used()
    unplaced = _unplaced(intake.records, options)
    dated = intake.records.assign(used=intake.records["used"] | unplaced)
    seen = observe(intake.records, options.as_of or latest_day(dated))
    if not seen.positive.any() and not given_range_m(intake.species, options):
        raise InputError(
            "No hornet is recorded, so what the empty traps and searches rule out depends on how "
            "far it flies. Name it with --species, or give its foraging distance with --range."
        )
    fitted = fit(seen, intake.species, options)
    watch, tallies = (
        _watch(seen, fitted, unplaced, intake.species, options),
        Tallies.of(seen, fitted),
    )
    area = read_area(options.area, seen.projection).polygons
    ground = Ground(None) if area is None else on_plane([area], seen)[0]
    span = range(min([int(tallies.season.min()), *watch.unplaced]), watch.evidence.season + 1)

    def table(rows: list[dict[str, Any]], *first: str) -> pd.DataFrame:
        frame = pd.DataFrame(rows, columns=[*first, *COLUMNS])
        frame["season"] = frame["season"] + 1970 if seen.date else np.nan
        return frame.astype(
            dict.fromkeys([*_LEFT, "spread_km", "freedom", "nests_destroyed"], float)
        )

    progress.announce("Judging the seasons")
    tallies = tallies.on(ground)
    whole, areas = table(list(_rows(ground, tallies, span, watch, fitted))), None
    if polygons is not None:
        shapes = list(polygons if area is None else polygons.intersection(area))
        grounds = zip(polygons.index, on_plane(shapes, seen), strict=True)
        rows = [
            {"area": name} | row
            for name, one in progress.track(grounds, "Judging the areas", len(polygons))
            for row in _rows(one, tallies.on(one), span, watch, fitted)
        ]
        areas = table(rows, "area")
    return Assessment(options, intake, seen, fitted, watch, ground, tallies, whole, areas)


def _rows(
    ground: Ground, tallies: Tallies, span: range, watch: Watch, fitted: Fit
) -> Iterator[dict[str, Any]]:
    first = int(tallies.season.min(initial=span.stop))
    with_hornets = watch.with_hornets(ground)
    for season, row in zip(span, tallies.by_season(span), strict=True):
        blanks, left, freedom = row.pop("blanks"), None, None
        if row["occupied_km2"] or (ground.shape is None and season in watch.unplaced):
            freedom = 0.0
        elif season < first:
            blanks.append("no_records")
        elif season in with_hornets:
            blanks.append("unplaced" if season in watch.unplaced else "hornets_near")
        else:
            state = watch.state(ground, season, first)
            freedom = state.freedom(ground.holds)
            left = state.nests_left(ground.holds) if isinstance(state, Survivors) else None

        if season == span[-1] and season in watch.with_hornets(ground, placed=True):
            left = fitted.model.nests_left(ground.holds)
        if left is not None:
            # The interval always holds its mean, and never rules out a nest.
            mean = round(left[0], 2)
            ends = min(left[1], floor(mean)), max(left[2], ceil(mean), 1)
            row |= dict(zip(_LEFT, (mean, *ends), strict=True))
        elif season in with_hornets:
            blanks.append("season_over" if season < span[-1] else "unplaced")
        elif season >= first:
            blanks.append("never")
        yield row | {"season": season, "freedom": freedom, "blanks": tuple(blanks)}


def _unplaced(records: pd.DataFrame, options: StatusOptions) -> "pd.Series[bool]":
    """The confirmed hornets and nests, known by the day, that cannot be put on the map."""
    known = seasons.known(records) <= pd.Timestamp(options.as_of) if options.as_of else True
    return records["reason"].isin(_UNPLACED) & _shows_hornet(records) & known


def _shows_hornet(records: pd.DataFrame) -> "pd.Series[bool]":
    empty = (records["kind"] == Kind.TRAP) & ~(records["count"] > 0)
    return (records["status"] == Status.CONFIRMED) & ~empty & (records["kind"] != Kind.SEARCH)


def _watch(
    seen: Observations, fitted: Fit, unplaced: Any, species: str | None, options: StatusOptions
) -> Watch:
    records, evidence = seen.records, fitted.model.evidence
    months = seasons.months(seasons.seen(records), -1 if seen.southern else 1)
    rejected = (records["reason"] == Reason.REJECTED).to_numpy()
    lost = np.nan_to_num(months[unplaced] // 12, nan=evidence.season).clip(max=evidence.season)
    return Watch(
        evidence,
        (seen.xy[rejected], months[rejected]),
        set(map(int, lost)),
        fitted.range_m,
        queens_range_m(species, fitted.range_m),
        fitted.model.intensity.land,
        options.seed,
    )
