"""Records placed on a plane and in a season, with the model fitted to them."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import shapely

from nestfinder import clustering, progress
from nestfinder.errors import InputError, OptionError
from nestfinder.model import forage
from nestfinder.model.flights import Flights
from nestfinder.model.nests import Nests
from nestfinder.model.searches import Searches
from nestfinder.model.sightings import Sightings
from nestfinder.model.traps import Traps
from nestfinder.options import ClusterOptions, MethodOptions, ModelOptions, SiteOptions
from nestfinder.parallel import together
from nestfinder.planning import budget
from nestfinder.planning.ground import Ground
from nestfinder.reading import Intake, load, read_shapes
from nestfinder.reading.cells import among
from nestfinder.schema import Bools, Floats, Ints, Kind, Reason
from nestfinder.seasons import season, season_month
from nestfinder.spatial.projection import Projection, cut_at_meridian
from nestfinder.species import Species, preset

#: The first guess at a range that has to be learnt from the data.
GUESSED_RANGE_M = 600.0
#: Hornets seen in this many first months of a season are queens, with no colony yet.
SPRING_MONTHS = 2
#: What a record is worth as a mark of good ground, for each season that it is older than the last.
FADING = 0.3


@dataclass(frozen=True)
class Picks:
    """Sites in metres, best first."""

    xy: Floats
    #: The expected nests that each adds to those before it.
    adds: Floats
    #: From a clusterer: the rank that each of `Survey.clustered` supports, or 0.
    members: Ints | None = None
    #: From a clusterer: its own labels.
    labels: Ints | None = None


@dataclass(frozen=True)
class Survey:
    """The steps that every command shares. Each is worked out when it is first needed."""

    intake: Intake
    options: ModelOptions

    @classmethod
    def of(cls, source: Any, options: ModelOptions, *, keep: tuple[str, ...] = ()) -> Self:
        """Read the sources, and refuse them if nothing can be used."""
        progress.announce("Reading")
        survey = cls(load(source, options, keep=keep), options)
        survey.intake.require_used()
        if isinstance(options, ClusterOptions) and options.drop_outliers:
            rows = np.flatnonzero(survey.used(Kind.SIGHTING))
            survey = survey.without(rows[clustering.outliers(survey.xy[rows], survey.range_m)])
            survey.intake.require_used()
        return survey

    def without(self, rows: Ints, reason: Reason = Reason.OUTLIER) -> Self:
        """The same survey with some more rows excluded."""
        records = self.records.copy()
        records.loc[rows, "used"], records.loc[rows, "reason"] = False, reason.value
        return type(self)(replace(self.intake, records=records), self.options)

    @property
    def records(self) -> pd.DataFrame:
        return self.intake.records

    @property
    def inputs(self) -> list[Path]:
        """Every file that was read, none of which the output may replace."""
        shapes = (getattr(self.options, name, None) for name in ("area", "basemap"))
        return [*self.intake.paths, *(Path(one) for one in shapes if isinstance(one, str | Path))]

    @property
    def hornet(self) -> Species | None:
        return preset(self.intake.species)

    def used(self, *kinds: Kind) -> Bools:
        """Which rows are used and of these kinds."""
        return self.records["used"].to_numpy() & among(self.records["kind"], *kinds)

    @cached_property
    def positive(self) -> Bools:
        """Which rows are used and speak of a hornet or a nest."""
        caught = self.used(Kind.TRAP) & (self.records["count"] != 0).to_numpy()
        return caught | self.used(Kind.SIGHTING, Kind.FLIGHT, Kind.NEST)

    @cached_property
    def is_clustered(self) -> Bools:
        """Which rows a clusterer is given: the sightings or, with none, all that is positive."""
        sightings = self.used(Kind.SIGHTING)
        return sightings if sightings.any() else self.positive

    @cached_property
    def clustered(self) -> Ints:
        """The numbers of those rows."""
        return np.flatnonzero(self.is_clustered)

    @cached_property
    def projection(self) -> Projection:
        """Chosen from the used rows, so that no other row can move a site."""
        rows = self.records["used"] if self.records["used"].any() else self._placed
        return Projection.fit(self.records["latitude"][rows], self.records["longitude"][rows])

    @cached_property
    def xy(self) -> Floats:
        """Each row's position in metres. NaN unless it is used, rejected or unverified."""
        degrees = (self.records[c].to_numpy()[self._placed] for c in ("latitude", "longitude"))
        xy = np.full((2, len(self.records)), np.nan)
        xy[0, self._placed], xy[1, self._placed] = self.projection.to_metres(*degrees).T
        return xy.T.copy()

    @cached_property
    def days(self) -> pd.Series:
        """When each row was seen or, failing that, reported."""
        return self.records["date"].fillna(self.records["reported"])

    @cached_property
    def date(self) -> date | None:
        """`as_of`, or else the day of the latest hornet evidence, or else of any."""
        days = (
            self.days[self.used(Kind.SIGHTING, Kind.FLIGHT, Kind.TRAP)],
            self.days[self.positive],
        )
        latest = (some.max().date() for some in days if some.notna().any())
        return self.options.as_of or next(latest, None)

    @cached_property
    def seasons_ago(self) -> Ints:
        """0 for the rows of the plan's season, which the undated ones are."""
        latitude = self.records["latitude"].to_numpy()
        north, south = season(self.date, [1, -1])
        now = np.where(latitude < 0, south, north)
        return np.nan_to_num(now - np.floor(self.months / 12) - 1970).astype(np.intp)

    @cached_property
    def current(self) -> Bools:
        """Which rows speak of this season's colonies: not earlier seasons, nor spring queens."""
        spring = self.months - 12 * np.floor(self.months / 12) < SPRING_MONTHS
        queens = spring & self.used(Kind.SIGHTING, Kind.TRAP)
        return (self.seasons_ago == 0) & ~queens

    @property
    def range_m(self) -> float:
        """A forager's mean distance from its nest: the user's, the species', or the data's."""
        known_m = self.options.range_m or (self.hornet and self.hornet.range_m)
        return known_m or self.model.foraging.range_m

    @cached_property
    def model(self) -> forage.Model:
        progress.announce("Fitting the model")
        hornet = self.hornet or Species("", ())
        return forage.fit(
            self._evidence(),
            range_m=self.options.range_m or hornet.range_m or GUESSED_RANGE_M,
            doubt=0 if self.options.range_m else 0.25 if hornet.range_m else 1,
            dispersal_m=hornet.dispersal_m,
            seed=self.options.seed,
        )

    def pick(self, options: MethodOptions, count: int) -> Picks:
        """The best sites by any method. There can be fewer than `count`."""
        if not self.positive.any():
            raise InputError(
                "Every row is an empty trap or a search that found nothing, so nothing points to "
                "a nest. Give the file of sightings, flights or catches as well."
            )
        if options.method != "forage":
            run = partial(clustering.cluster, self.xy[self.clustered], options.method, options)
            _, labels = together(
                lambda: self.model, lambda: run(range_m=self.range_m, seed=options.seed)
            )
            return self.pick_clusters(labels, options, count)
        for flag in clustering.methods.unfollowed(None, options).values():
            raise OptionError(f"forage cannot follow {flag}. Leave it out, or add --method kmeans.")
        ground, area = self.ground(options), self._area
        progress.announce("Choosing the sites")
        inside = shapely.get_coordinates(shapely.point_on_surface(shapely.get_parts(area)))[:100]
        found = self.used(Kind.NEST) & self.current
        also = self.projection.to_metres(inside[:, 1], inside[:, 0])
        proposed = budget.propose(ground, min(count, self.model.places), self.xy[found], also)
        chosen, adds = budget.rank(self.ground(options), proposed, count)
        return Picks(proposed[chosen], adds)

    def pick_clusters(self, labels: Ints, options: SiteOptions, count: int) -> Picks:
        """The best centroids of these labels of `clustered`, which run from the largest cluster."""
        centres, _ = clustering.centroids(self.xy[self.clustered], labels)
        ground = self.ground(options)
        likely = np.flatnonzero(ground.in_area(centres))[: 10 * count + 200]
        chosen, adds = budget.rank(ground, centres[likely], count)
        ranks = np.zeros(len(centres) + 1, dtype=np.intp)
        ranks[likely[chosen]] = 1 + np.arange(len(chosen))
        return Picks(centres[likely[chosen]], adds, ranks[labels], labels)

    def ground(self, options: SiteOptions) -> Ground:
        """The surface with the user's rules for sites, and no site yet."""
        return Ground(self.model.surface, options.radius_m, options.min_separation_m, self.in_area)

    def in_area(self, xy: Floats) -> Bools:
        """Which points lie in the user's area: all, if there is none."""
        if self._area is None:
            return np.ones(len(xy), dtype=bool)
        return shapely.contains_xy(self._area, *self.projection.to_degrees(xy)[::-1])

    @cached_property
    def _area(self) -> shapely.Geometry | None:
        source = getattr(self.options, "area", None)
        return None if source is None else _polygons(source)

    @cached_property
    def _placed(self) -> Bools:
        judged = self.records["reason"].isin([Reason.REJECTED, Reason.UNVERIFIED])
        return (self.records["used"] | judged).to_numpy()

    @cached_property
    def months(self) -> Floats:
        """Each row's month, as `season_month` counts them."""
        return season_month(self.days, self.records["latitude"])

    def _evidence(self) -> forage.Evidence:
        together(lambda: self.xy, lambda: self.current)  # both slow on a large file

        def now(kind: Kind) -> tuple[Floats, Any]:
            """This season's positions of one kind, and a way to get their columns."""
            rows = np.flatnonzero(self.used(kind) & self.current)
            return self.xy[rows], lambda name: _numbers(self.records[name].iloc[rows])

        def day(get: Any) -> Floats:
            return np.where(np.isnan(seen := get("date")), get("reported"), seen)

        xy, get = now(Kind.SIGHTING)
        # If no sighting has a date, a nest that was destroyed on some day may be long gone.
        seen = day(get) if np.isfinite(day(get)).any() else np.full(len(xy), 1e6)
        sightings = Sightings(xy, np.nan_to_num(get("uncertainty_m")), seen)
        xy, get = now(Kind.NEST)
        removed = np.where(np.isnan(get("removed")), day(get), get("removed"))
        nests = Nests(
            xy, np.nan_to_num(get("uncertainty_m")), np.where(get("standing"), np.nan, removed)
        )
        xy, get = now(Kind.FLIGHT)
        bearing = self.projection.grid_bearing(
            get("latitude"), get("longitude"), get("bearing_deg")
        )
        flights = Flights(
            xy, bearing, get("round_trip_min"), get("hornet").astype(np.intp), day(get)
        )
        xy, get = now(Kind.TRAP)
        traps = Traps(xy, np.nan_to_num(get("count"), nan=1), get("days"), day(get))
        xy, get = now(Kind.SEARCH)
        usual_m = getattr(self.options, "radius_m", SiteOptions.radius_m)
        searches = Searches(xy, np.nan_to_num(get("radius_m"), nan=usual_m), get("detection"))
        rough = self.positive & ~self.current
        weight = FADING ** (np.abs(self.seasons_ago[rough]) - 1.0).clip(0, 20)
        return forage.Evidence(sightings, nests, flights, traps, searches, self.xy[rough], weight)


def _numbers(column: pd.Series) -> Floats:
    """A column as floats: days since 1970 for dates, and codes for names."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.codes
    elif column.dtype.kind == "M":
        column = (column - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return column.to_numpy(dtype=float)


def _polygons(source: Any) -> shapely.Geometry:
    shapes = [cut_at_meridian(shape) for shape in read_shapes(source)]
    parts = shapely.get_parts(shapely.make_valid(shapes))
    area = shapely.union_all(parts[shapely.area(parts) > 0])
    if area.is_empty:
        raise OptionError("--area holds no polygon. Give a file of polygons, not points or lines.")
    shapely.prepare(area)
    return area
