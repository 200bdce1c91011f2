"""`status`, and its result."""

from pathlib import Path
from typing import Any

from nestfinder.analysis.status import Assessment, assess
from nestfinder.options import StatusOptions, takes
from nestfinder.output.messages.status import describe
from nestfinder.output.page import framed
from nestfinder.output.status import save_status, status_html, worded_table


@takes(StatusOptions)
def status(source: Any, **options: Any) -> "ProgrammeStatus":
    """Judge each season: its finds, their spread, the nests left, and the chance that none is.

    `source` is a path, a DataFrame, a GeoDataFrame or a list of those. The options are those of
    `nestfinder status`.

    >>> import nestfinder
    >>> seasons = nestfinder.status(nestfinder.simulate(sightings=40).reports).seasons
    >>> seasons[["season", "sightings", "freedom"]].to_numpy().tolist()
    [[2025.0, 40.0, 0.0]]
    """
    return ProgrammeStatus(assess(source, StatusOptions.of(options)))


class ProgrammeStatus:
    """Whether the hornet is spreading or gone."""

    def __init__(self, assessment: Assessment) -> None:
        self._assessment = assessment
        #: A row for each season, as in status.csv. `note` gives the reason for each blank.
        self.seasons = worded_table(assessment.seasons)
        #: With `by`, the same for each polygon, whose name is in `area`. Otherwise None.
        self.areas = None if assessment.areas is None else worded_table(assessment.areas)

    def save(self, folder: str | Path) -> list[Path]:
        """Write status.html and its tables into a folder, and return their paths."""
        return save_status(self._assessment, folder)

    def __repr__(self) -> str:
        return describe(self._assessment)

    def _repr_html_(self) -> str:
        return framed(status_html(self._assessment), "Status")
