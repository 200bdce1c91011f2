"""`simulate`, and its result."""

from pathlib import Path
from typing import Any

from nestfinder.analysis import simulation
from nestfinder.options import SimulateOptions, takes
from nestfinder.output.folder import publish
from nestfinder.output.tables import csv_bytes


class Outbreak(simulation.Outbreak):
    """Simulated public `reports`, and the `nests` behind them."""

    def save(self, folder: str | Path) -> list[Path]:
        """Write simulated_reports.csv and simulated_nests.csv, and return their paths."""
        tables = {"simulated_reports.csv": self.reports, "simulated_nests.csv": self.nests}
        return publish(folder, {name: csv_bytes(it) for name, it in tables.items()}, inputs=[])

    def __repr__(self) -> str:
        counts = ", ".join(f"{n:,} {s}" for s, n in self.reports["status"].value_counts().items())
        sizes = f"{len(self.nests):,} nests, {len(self.reports):,} reports"
        return f"A simulated outbreak: {sizes} ({counts})."


@takes(SimulateOptions)
def simulate(**options: Any) -> Outbreak:
    """An outbreak with known nests, reported mostly from villages and mostly by mistake.

    >>> simulate(nests=3, sightings=40, mistaken=0)
    A simulated outbreak: 3 nests, 40 reports (40 confirmed).
    """
    return Outbreak(**vars(simulation.outbreak(SimulateOptions.of(options), simulation.Habits())))
