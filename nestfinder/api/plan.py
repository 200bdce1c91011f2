"""`locate`, and the `Plan` that it returns."""

from functools import cached_property
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import folium
import pandas as pd
import shapely

from nestfinder import parsers
from nestfinder.analysis.inputs import input_paths
from nestfinder.analysis.plan import (
    Followed,
    Planned,
    bait_stations,
    follow,
    follow_in_place,
    make_plan,
    replayed,
    results,
)
from nestfinder.analysis.results import Results
from nestfinder.api.sheets import require_read
from nestfinder.errors import OptionError
from nestfinder.options import PlanOptions, takes
from nestfinder.output import exports, report
from nestfinder.output.console import describe
from nestfinder.output.messages.plan import worded
from nestfinder.output.report_files import save_report
from nestfinder.reading.earlier import Snapshot, holds_plan, read_history

_ROUNDS = ["crew", "day", "stop", "job", "site_id", "latitude", "longitude"]


@takes(PlanOptions)
def locate(source: Any, **options: Any) -> "Plan":
    """Choose the k places where a search is expected to find the most nests.

    `source` is a path, a DataFrame, a GeoDataFrame or a list of those. The options are those of
    `nestfinder report`. With `crews` and no `k`, the sites are those that fit the crews' days.

    >>> import nestfinder
    >>> plan = nestfinder.locate(nestfinder.simulate().reports, k=3)
    >>> plan.sites["rank"].tolist()
    [1, 2, 3]
    """
    chosen = PlanOptions.of(options)
    earlier = read_history(chosen.since).plan if chosen.since else None
    return Plan(make_plan(source, chosen, fill_week=options.get("k") is None), earlier)


class Plan:
    """Where to search, how sure that is, and what to do next."""

    def __init__(self, planned: Planned, earlier: Snapshot | None) -> None:
        self._planned = planned
        #: The sites in visiting order: rank, latitude, longitude, leg_m.
        self.route = planned.route
        self._own = follow(planned, earlier, earlier)
        self._show(self._own)

    def _show(self, followed: Followed) -> None:
        """Set all that depends on the earlier plan."""
        self.__dict__.pop("results", None)
        self._followed, plan = followed, followed.plan
        #: A GeoDataFrame of the best sites for every budget up to 3k, best first.
        self.candidates = exports.named_sites(plan.candidates)
        #: The sites within the budget, best first.
        self.sites = self.candidates.iloc[: plan.options.k].copy()
        #: The crews' jobs: crew, day, stop, job, site_id, latitude, longitude.
        self.rounds = (plan.rounds.jobs if plan.rounds else pd.DataFrame()).reindex(columns=_ROUNDS)
        #: The alerts, and what became of each site since the earlier plan: site_id, change, reason.
        self.changes = exports.changes_table(followed.changes, plan.seen.records)
        #: The same as summary.json.
        self.summary = worded(plan.summary)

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
        shape = self._planned.locations[rank - 1].region(level)
        return self._planned.seen.projection.shape_to_degrees(shape)

    @cached_property
    def stations(self) -> pd.DataFrame:
        """Where to put the next bait stations: rank, order, latitude, longitude."""
        return bait_stations(self._planned)

    @cached_property
    def track_record(self) -> pd.DataFrame:
        """What plans on earlier days of these records promised and found. It may be empty.

        The columns are as_of, stated, found, heat_map, due, sites and later_nests.
        """
        return replayed(self._planned)

    @cached_property
    def results(self) -> Results:
        """All that the output draws. It is worked out when first needed."""
        return results(self._followed, self.stations, self.track_record)

    def map(self) -> folium.Map:
        """The report's map."""
        return report.report_map(self.results)

    def save(self, folder: str | Path) -> list[Path]:
        """Write the report and its exports into a folder, and return their paths.

        Unless `since` names another, the plan takes its ids and changes from the one that is in
        the folder. A filled sheet there that the plan has not read raises an `OutputError`.
        """
        folder, planned = parsers.path(folder), self._planned
        inputs, since = input_paths(planned.intake, planned.options), planned.options.since
        require_read(folder, inputs, planned.seen.records)
        in_place = holds_plan(folder) and (since is None or since.resolve() == folder.resolve())
        followed = follow_in_place(planned, folder) if in_place else self._own
        if followed is not self._followed:
            self._show(followed)
        return save_report(self.results, folder, inputs=inputs)

    def __repr__(self) -> str:
        return describe(self.summary, self.sites, self.changes, self.track_record)

    def _repr_html_(self) -> str:
        return report.notebook_html(self.results)
