"""Observations to the model's evidence, and the model fitted to it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nestfinder import progress, seasons
from nestfinder.analysis.observations import Observations
from nestfinder.model import forage
from nestfinder.model.flights import Flights
from nestfinder.model.nests import Nests
from nestfinder.model.searches import Searches
from nestfinder.model.sightings import Sightings
from nestfinder.model.traps import Traps
from nestfinder.options import ModelOptions, SiteOptions
from nestfinder.schema import Floats, Kind
from nestfinder.species import Species, preset

#: The first guess at a range that has to be learnt from the data.
GUESSED_RANGE_M = 600.0
#: What a record is worth as a mark of good ground, for each season that it is older than the last.
FADING = 0.3


@dataclass(frozen=True)
class Fit:
    """The fitted model."""

    model: forage.Model
    #: A forager's mean distance from its nest: the user's, the species', or else the model's.
    range_m: float

    def located_nests(self) -> tuple[Floats, Floats]:
        """Points, and the nests expected at each, of the nests that are placed within a flight."""
        surface = self.model.surface
        narrow = surface.sigma_m <= 2 * self.range_m
        return surface.xy[narrow], surface.mass[narrow]


def fit(seen: Observations, species: str | None, options: ModelOptions) -> Fit:
    """Fit the model to the used rows."""
    progress.announce("Fitting the model")
    hornet, given_m = preset(species) or Species("", ()), given_range_m(species, options)
    model = forage.fit(
        _evidence(seen, getattr(options, "radius_m", SiteOptions.radius_m)),
        range_m=given_m or GUESSED_RANGE_M,
        doubt=0 if options.range_m else 0.25 if hornet.range_m else 1,
        dispersal_m=hornet.dispersal_m,
        seed=options.seed,
    )
    return Fit(model, given_m or model.foraging.range_m)


def given_range_m(species: str | None, options: ModelOptions) -> float | None:
    """The user's foraging range, or else the species', if either is known."""
    return options.range_m or getattr(preset(species), "range_m", None)


def queens_range_m(species: str | None, range_m: float) -> float:
    """A new nest's mean distance from the one that its queen left."""
    return getattr(preset(species), "dispersal_m", None) or forage.DISPERSAL_IN_RANGES * range_m


def _evidence(seen: Observations, usual_radius_m: float) -> forage.Evidence:
    def now(kind: Kind) -> tuple[Floats, pd.DataFrame, Floats]:
        """This season's positions, rows and days of one kind."""
        rows = seen.used(kind) & seen.current
        table = seen.records[rows]
        return seen.xy[rows], table, seasons.day_numbers(seasons.seen(table))

    xy, rows, day = now(Kind.SIGHTING)
    # If no sighting has a date, a nest that was destroyed on some day may be long gone.
    day = day if np.isfinite(day).any() else np.full(len(xy), 1e6)
    sightings = Sightings(xy, np.nan_to_num(rows["uncertainty_m"]), day)
    xy, rows, day = now(Kind.NEST)
    removed = np.where(rows["removed"].isna(), day, seasons.day_numbers(rows["removed"]))
    removed[rows["standing"]] = np.nan
    nests = Nests(xy, np.nan_to_num(rows["uncertainty_m"]), removed)
    xy, rows, day = now(Kind.FLIGHT)
    bearing = seen.projection.grid_bearing(
        *rows[["latitude", "longitude", "bearing_deg"]].to_numpy().T
    )
    hornet = rows["hornet"].cat.codes.to_numpy(np.intp)
    flights = Flights(xy, bearing, rows["round_trip_min"].to_numpy(), hornet, day)
    xy, rows, day = now(Kind.TRAP)
    traps = Traps(xy, np.nan_to_num(rows["count"], nan=1), rows["days"].to_numpy(), day)
    xy, rows, day = now(Kind.SEARCH)
    radius_m = np.nan_to_num(rows["radius_m"], nan=usual_radius_m)
    searches = Searches(xy, radius_m, rows["detection"].to_numpy())
    rough = seen.positive & ~seen.current
    weight = FADING ** (np.abs(seen.seasons_ago[rough]) - 1.0).clip(0, 20)
    return forage.Evidence(sightings, nests, flights, traps, searches, seen.xy[rough], weight)
