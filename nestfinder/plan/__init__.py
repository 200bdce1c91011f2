"""`locate`, and the `Plan` that joins its results to the output."""

from functools import cached_property
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import shapely

from nestfinder import clustering, progress
from nestfinder.errors import OptionError, import_extra
from nestfinder.options import PlanOptions, takes
from nestfinder.parallel import together
from nestfinder.plan import layers
from nestfinder.plan.sites import Sites
from nestfinder.plan.summary import describe, summarise
from nestfinder.planning.results import Results
from nestfinder.survey import Survey

if TYPE_CHECKING:
    import folium
    import geopandas as gpd
    import pandas as pd

#: A plan looks ahead to this many times its budget.
LOOKAHEAD = 3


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
    chosen = PlanOptions.of(options)
    if chosen.method != "forage":
        clustering.methods.method_named(chosen.method)
    if chosen.geotiff:
        import_extra("rasterio", "geotiff")
    return Plan(Survey.of(source, chosen), chosen)


class Plan:
    """Where to search, how sure that is, and what to do next."""

    def __init__(self, survey: Survey, options: PlanOptions) -> None:
        self._survey, self._options = survey, options
        self._sites = Sites(survey, options, survey.pick(options, LOOKAHEAD * options.k))
        #: The best sites for every budget up to 3k, best first.
        self.candidates: gpd.GeoDataFrame = self._sites.table()
        #: The sites within the budget, best first.
        self.sites: gpd.GeoDataFrame = self.candidates.iloc[: options.k].copy()
        #: The same as summary.json.
        self.summary: dict[str, Any] = summarise(survey, options, self.candidates)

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
        return self._sites.region(rank, level)

    @cached_property
    def stations(self) -> "pd.DataFrame":
        """Where to put the next bait stations: rank, order, latitude, longitude."""
        return self._sites.stations()

    @property
    def route(self) -> "pd.DataFrame":
        """The sites in visiting order: rank, latitude, longitude, leg_m."""
        return self._sites.route

    def map(self) -> "folium.Map":
        """The report's map."""
        from nestfinder.output.report import report_map

        return report_map(self.results)

    def save(self, folder: str | Path) -> list[Path]:
        """Write the report and its exports into a folder, and return their paths."""
        from nestfinder.output.report import save_report

        results = self.results
        progress.announce("Writing the report")
        raster = layers.raster(self._survey, self._sites) if self._options.geotiff else None
        return save_report(results, folder, inputs=self._survey.inputs, raster=raster)

    @cached_property
    def results(self) -> Results:
        """All that the output draws. It is worked out when first needed."""
        progress.announce("Drawing the map")
        survey, sites = self._survey, self._sites
        centroids, surface, records = together(
            lambda: layers.centroids(survey, sites),
            lambda: layers.surface(survey),
            lambda: layers.records(survey, sites),
        )
        return Results(
            options=self._options,
            candidates=self.candidates,
            regions=layers.regions(sites),
            surface=surface,
            centroids=centroids,
            stations=self.stations,
            route=self.route,
            records=records,
            shown=survey.intake.shown,
            summary=self.summary,
        )

    def __repr__(self) -> str:
        return describe(self.summary, self.sites)

    def _repr_html_(self) -> str:
        from nestfinder.output.report import notebook_html

        return notebook_html(self.results)
