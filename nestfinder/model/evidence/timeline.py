"""All the evidence, and which of it speaks of which season."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nestfinder import seasons
from nestfinder.model.evidence.flights import Flights
from nestfinder.model.evidence.nests import Nests
from nestfinder.model.evidence.records import Records
from nestfinder.model.evidence.searches import Searches
from nestfinder.model.evidence.sightings import Sightings
from nestfinder.model.evidence.traps import Traps
from nestfinder.schema import Bools

KINDS = ("sightings", "nests", "flights", "traps", "searches")
DAYS_IN_MONTH = 30.4


@dataclass(frozen=True)
class Evidence:
    """Records of every kind, as they are known at the time `now`."""

    sightings: Sightings
    nests: Nests
    flights: Flights
    traps: Traps
    searches: Searches
    now: float

    @property
    def season(self) -> int:
        """The season of `now`."""
        return int(self.now // 12)

    @property
    def hornets(self) -> list[Records]:
        """The sightings, the flights and the traps that caught something."""
        return [self.sightings, self.flights, self.traps[self.traps.count > 0]]

    def where(self, keep: Callable[[Records], Bools]) -> Self:
        """Only the records that pass a test."""
        tables = {kind: getattr(self, kind) for kind in KINDS}
        return replace(self, **{kind: table[keep(table)] for kind, table in tables.items()})

    def before(self, month: float) -> Self:
        """What was known just before this time."""
        return replace(self.where(lambda records: records.known < month), now=month - 1e-6)

    def of_colonies(self) -> Self:
        """What speaks of this season's colonies: not earlier seasons, nor queens in spring.

        A search or a trap counts only for the share of the nests that had been built by then.
        """
        start, this = 12 * self.season, self.where(lambda records: records.season == self.season)
        sightings = this.sightings[this.sightings.seen >= start + seasons.SPRING_MONTHS]
        traps = this.traps[this.traps.seen >= start + seasons.SPRING_MONTHS]
        so_far = seasons.built(self.now - start)
        midway = traps.seen - traps.days / DAYS_IN_MONTH / 2
        in_trap, in_search = (
            np.minimum(seasons.built(times - start) / so_far, 1)
            for times in (midway, this.searches.seen)
        )
        return replace(
            this,
            sightings=sightings,
            traps=replace(traps, days=traps.days * np.where(traps.count > 0, 1, in_trap)),
            searches=replace(this.searches, detection=this.searches.detection * in_search),
        )
