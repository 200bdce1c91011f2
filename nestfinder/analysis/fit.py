"""The model, fitted to the observations, the species and the user's rasters."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nestfinder import progress
from nestfinder.analysis.evidence import evidence
from nestfinder.analysis.observations import Observations
from nestfinder.model.covariates import Covariate
from nestfinder.model.fit import Model, fit_model
from nestfinder.model.history import History
from nestfinder.model.intensity import Factor
from nestfinder.model.parameters import DISPERSAL_RANGES, RANGE_SD
from nestfinder.model.snapshot import Distances
from nestfinder.options import ModelOptions, SiteOptions
from nestfinder.reading.rasters import read_raster
from nestfinder.schema import Floats
from nestfinder.spatial.boxes import Box
from nestfinder.spatial.land import Water
from nestfinder.species import preset

#: The first guess at a range that has to be learnt from the data. It may be out by a factor of e.
GUESSED_RANGE_M = 600.0
#: Water is looked for this far beyond the records.
WATER_REACH_M = 60_000


@dataclass(frozen=True)
class Fit:
    """The fitted model, and all that is needed to fit it again for an earlier day."""

    model: Model
    history: History
    covariates: list[Covariate]

    @property
    def range_m(self) -> float:
        """A forager's mean distance from its nest: the user's, the species', or else the learnt."""
        return self.model.snapshot.range_m

    def before(self, month: int) -> Model:
        """The model on the eve of this month, from only what was known then."""
        return fit_model(self.history, self.covariates, self.model.intensity.land, before=month)


def fit(seen: Observations, species: str | None, options: ModelOptions) -> Fit:
    """Fit the model to the used rows."""
    progress.announce("Fitting the model")
    given_m = given_range_m(species, options)
    range_m = given_m or GUESSED_RANGE_M
    range_sd = 0 if options.range_m else RANGE_SD if given_m else 1
    distances = Distances(range_m, range_sd, queens_range_m(species, range_m))
    radius_m = getattr(options, "radius_m", SiteOptions.radius_m)
    history = History(evidence(seen, radius_m), distances, options.seed)
    covariates = [_covariate(path, seen) for path in options.covariates]
    return Fit(fit_model(history, covariates, _land(seen)), history, covariates)


def given_range_m(species: str | None, options: ModelOptions) -> float | None:
    """The user's foraging range, or else the species', if either is known."""
    return options.range_m or getattr(preset(species), "range_m", None)


def queens_range_m(species: str | None, range_m: float) -> float:
    """A new nest's mean distance from the one that its queen left."""
    return getattr(preset(species), "dispersal_m", None) or DISPERSAL_RANGES * range_m


def _covariate(path: Path, seen: Observations) -> Covariate:
    used = seen.records.loc[seen.records["used"], ["latitude", "longitude"]]
    raster = read_raster(path, *used.to_numpy().T)
    return Covariate(lambda xy: raster.at(*seen.projection.to_degrees(xy)), raster.has_classes)


def _land(seen: Observations) -> Factor:
    """0 on open water, and 1 elsewhere. Ground near a used record is never water."""
    used, projection = seen.records["used"].to_numpy(), seen.projection
    latitude, longitude = (
        seen.records[name].to_numpy()[used] for name in ("latitude", "longitude")
    )
    zone = projection.zone_of(seen.xy[used])
    positions = (
        (latitude[zone == one], longitude[zone == one]) for one in range(len(projection.zones))
    )
    waters = [Water(Box.around(*at, margin_m=WATER_REACH_M), *at) for at in positions if len(at[0])]

    def land(xy: Floats) -> Floats:
        degrees = projection.to_degrees(xy)
        return 1.0 - np.any([water.covers(*degrees) for water in waters], axis=0)

    return land
