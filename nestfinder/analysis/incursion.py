"""A simulated incursion, season by season. It shares none of the laws that freedom assumes."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from nestfinder.errors import OptionError
from nestfinder.schema import Bools, Floats
from nestfinder.spatial.projection import Projection
from nestfinder.species import preset

#: Each trap is checked once, on 31 October in the north, after this many days.
TRAP_DAYS = 120
#: A population stops growing here.
MOST_NESTS = 500


@dataclass
class Incursion:
    """Simulated nests that breed, spread and are hunted. Each `season` gives its records.

    >>> incursion = Incursion(nests=2, reported=1)
    >>> sorted(incursion.season()["kind"].unique()), incursion.truth["nests"].tolist()
    (['nest', 'sighting'], [2])
    """

    #: The nests of the first season, and the year in which that begins.
    nests: int = 3
    year: int = 2015
    species: str = "Vespa velutina"
    centre: tuple[float, float] = (48.885, -122.43)
    #: The chance in a season that the public reports a nest's hornets.
    reported: float = 0.5
    #: The hornets caught in a day by a trap beside a nest.
    catch_per_day: float = 0.05
    #: The chance that crews find a nest whose hornets were seen, and that they do so in time.
    found: float = 0.8
    in_time: float = 0.7
    #: The mean number of nests that one nest's queens found.
    growth: float = 2.0
    #: Their mean distance from it, over the species' usual one.
    spread: float = 1.0
    seed: int = 0
    _seasons: list[tuple[int, int, int]] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        hornet = preset(self.species)
        if not (hornet and hornet.range_m and hornet.dispersal_m):
            raise OptionError(
                f"No distances are known for {self.species!r}. Simulate velutina or mandarinia."
            )
        self.species, self._range_m = hornet.name, hornet.range_m
        self._dispersal_m = self.spread * hornet.dispersal_m
        self._rng = np.random.default_rng(self.seed)
        self._plane = Projection.fit(*np.array([self.centre]).T)
        self._xy = self._dispersed(self._plane.to_metres(*self.centre).repeat(self.nests, axis=0))

    @property
    def truth(self) -> pd.DataFrame:
        """For each season so far: the nests that there were, and how many were destroyed."""
        return pd.DataFrame(self._seasons, columns=["season", "nests", "destroyed"])

    def season(self, traps: pd.DataFrame | None = None) -> pd.DataFrame:
        """Play the next season with traps at these latitudes and longitudes. Return its records."""
        rng, xy = self._rng, self._xy
        vigour = rng.lognormal(-0.18, 0.6, len(xy))
        noticed = rng.random(len(xy)) < self.reported
        hornets = xy[noticed].repeat(1 + rng.poisson(3 * vigour[noticed]), axis=0)
        flown_m = self._range_m * rng.gamma(3.6, 1 / 3.6, len(hornets))
        tables = [
            self._rows(
                "sighting", self._moved(hornets, flown_m), rng.integers(20, 60, len(hornets))
            )
        ]
        if traps is not None:
            catches, caught = self._trapped(traps, vigour)
            tables.append(catches)
            noticed |= caught

        found = noticed & (rng.random(len(xy)) < self.found)
        early = found & (rng.random(len(xy)) < self.in_time)
        day = np.where(early, rng.integers(60, 90, len(xy)), rng.integers(125, 150, len(xy)))
        nests = self._rows("nest", xy[found], day[found])
        tables.append(nests.assign(removed=nests["date"]))

        self._seasons.append((self.year + len(self._seasons), len(xy), int(found.sum())))
        queens = rng.poisson(self.growth * vigour * ~early)
        self._xy = self._dispersed(rng.permutation(xy.repeat(queens, axis=0))[:MOST_NESTS])
        return pd.concat(tables, ignore_index=True)

    def _trapped(self, traps: pd.DataFrame, vigour: Floats) -> tuple[pd.DataFrame, Bools]:
        """The traps' rows, and which nests they caught from. Catches fall off as a Gaussian."""
        at = self._plane.to_metres(traps["latitude"].to_numpy(), traps["longitude"].to_numpy())
        apart = np.linalg.norm(at[:, None] - self._xy, axis=2) / self._range_m
        counts = self._rng.poisson(self.catch_per_day * TRAP_DAYS * vigour * np.exp(-(apart**2)))
        rows = self._rows("trap", at, np.full(len(at), 122))
        return rows.assign(days=TRAP_DAYS, count=counts.sum(axis=1)), counts.any(axis=0)

    def _rows(self, kind: str, xy: Floats, day: np.ndarray) -> pd.DataFrame:
        """Records, dated so many days after 1 July in the north."""
        july = pd.Timestamp(self.year + len(self._seasons), 7, 1)
        july += pd.DateOffset(months=6 * (self.centre[0] < 0))
        latitude, longitude = self._plane.to_degrees(xy)
        table = pd.DataFrame({"latitude": latitude, "longitude": longitude}).round(6)
        return table.assign(date=july + pd.to_timedelta(day, "D"), kind=kind, species=self.species)

    def _dispersed(self, xy: Floats) -> Floats:
        return self._moved(xy, self._dispersal_m * self._rng.lognormal(-0.32, 0.8, len(xy)))

    def _moved(self, xy: Floats, distance_m: Floats) -> Floats:
        angle = self._rng.uniform(0, 2 * np.pi, len(xy))
        return xy + distance_m[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
