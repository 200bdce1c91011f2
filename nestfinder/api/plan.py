"""`locate`, and the `Plan` that it returns."""

from functools import cached_property
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import folium
import pandas as pd
import shapely

from nestfinder.analysis.inputs import input_paths
from nestfinder.analysis.plan import Planned, bait_stations, make_plan, results
from nestfinder.analysis.results import Results
from nestfinder.errors import OptionError
from nestfinder.options import PlanOptions, takes
from nestfinder.output import report
from nestfinder.output.console import describe
from nestfinder.output.messages.plan import worded
from nestfinder.output.report_files import save_report


@takes(PlanOptions)
def locate(source: Any, **options: Any) -> "Plan":
    """Choose the k places where a search is expected to find the most nests.

    `source` is a path, a DataFrame, a GeoDataFrame or a list of those. The options are those of
    `nestfinder report`.

    >>> import nestfinder
    >>> plan = nestfinder.locate(nestfinder.simulate().reports, k=3)
    >>> plan.sites["rank"].tolist()
    [1, 2, 3]
    """
    return Plan(make_plan(source, PlanOptions.of(options)))


class Plan:
    """Where to search, how sure that is, and what to do next."""

    def __init__(self, planned: Planned) -> None:
        self._planned = planned
        #: A GeoDataFrame of the best sites for every budget up to 3k, best first.
        self.candidates = planned.candidates
        #: The sites within the budget, best first.
        self.sites = self.candidates.iloc[: planned.options.k].copy()
        #: The sites in visiting order: rank, latitude, longitude, leg_m.
        self.route = planned.route
        #: The same as summary.json.
        self.summary = worded(planned.summary)

    def region(self, rank: int, level: float = 0.9) -> shapely.Geometry:
        """The ground, in EPSG:4326, that holds a site's nest with this probability."""
        if not isinstance(rank, Integral) or not 1 <= int(rank) <= len(self.candidates):
            raise OptionError(
                f"There is no site {rank!r}. Ranks run from 1 to {len(self.candidates)}."
            )
        if not isinstance(level, Real) or not 0 < float(level) < 1:
            raise OptionError(
                f"The level is {level!r}, but it must be between 0 and 1, such as 0.9."
            )
        shape = self._planned.beliefs[rank - 1].region(level)
        return self._planned.seen.projection.shape_to_degrees(shape)

    @cached_property
    def stations(self) -> pd.DataFrame:
        """Where to put the next bait stations: rank, order, latitude, longitude."""
        return bait_stations(self._planned)

    @cached_property
    def results(self) -> Results:
        """All that the output draws. It is worked out when first needed."""
        return results(self._planned, self.stations)

    def map(self) -> folium.Map:
        """The report's map."""
        return report.report_map(self.results)

    def save(self, folder: str | Path) -> list[Path]:
        """Write the report and its exports into a folder, and return their paths."""
        inputs = input_paths(self._planned.intake, self._planned.options)
        return save_report(self.results, folder, inputs=inputs)

    def __repr__(self) -> str:
        return describe(self.summary, self.sites)

    def _repr_html_(self) -> str:
        return report.notebook_html(self.results)
