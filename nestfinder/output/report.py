"""The report's page and its map."""

from typing import Any

import folium

from nestfinder.analysis.results import Results
from nestfinder.output import bars
from nestfinder.output.mapdata import map_data, to_destroy
from nestfinder.output.maps import OfflineMap
from nestfinder.output.messages import sites as wording
from nestfinder.output.messages.plan import worded
from nestfinder.output.page import framed, render


def report_html(results: Results) -> str:
    """The whole report as one page that needs no other file."""
    data = map_data(results)
    weekly, uncharted = bars.by_week(results)
    return render(
        "report.html",
        map=_map(results, data).parts(),
        data=data,
        options=results.options,
        summary=worded(results.summary),
        candidates=list(results.candidates.itertuples()),
        route=results.route,
        to_destroy=results.records[to_destroy(results.records)],
        by_budget=bars.by_budget(results),
        weekly=weekly,
        uncharted=uncharted,
        wording=wording,
    )


def report_map(results: Results) -> folium.Map:
    """The report's map alone. It takes further Folium layers."""
    return _map(results, map_data(results))


def notebook_html(results: Results) -> str:
    """The report as a notebook shows it."""
    return framed(report_html(results), "Nest search plan")


def _map(results: Results, data: dict[str, Any]) -> OfflineMap:
    places = results.candidates
    if places.empty:
        places = results.records[results.records["used"]]
    return OfflineMap(
        results.options,
        latitude=places["latitude"],
        longitude=places["longitude"],
        data=data,
        assets=["plan-map.css", "plan-evidence.js", "plan-map.js"],
    )
