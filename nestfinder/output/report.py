"""The report's page and its map."""

from typing import Any

import folium
import numpy as np

from nestfinder.analysis.results import Results
from nestfinder.output import bars
from nestfinder.output.fieldsheet import OUTCOMES
from nestfinder.output.ids import shown_ids
from nestfinder.output.language import language
from nestfinder.output.mapdata import map_data
from nestfinder.output.maps import OfflineMap
from nestfinder.output.messages import odds, week
from nestfinder.output.messages import sites as wording
from nestfinder.output.messages.places import places
from nestfinder.output.messages.plan import worded
from nestfinder.output.page import framed, render
from nestfinder.seasons import seen

LISTED_NESTS = 1000


def report_html(results: Results) -> str:
    """The whole report as one page that needs no other file, in the options' language."""
    with language(results.options.language):
        data, records = map_data(results), results.records
        weekly, uncharted = bars.by_week(results)
        listed = results.nests.head(LISTED_NESTS).join(records[["file", "row", "id"]])
        return render(
            "report.html",
            results=results,
            map=_map(results, data).parts(),
            data=data,
            options=results.options,
            summary=worded(results.summary),
            latest=seen(records)[records["used"]].max(),
            candidates=list(results.candidates.itertuples()),
            route=results.route,
            standing=len(results.nests),
            to_destroy=listed.assign(
                id=shown_ids(listed, records).fillna(""),
                place=places(listed["latitude"], listed["longitude"]),
            ),
            by_budget=bars.by_budget(results),
            weekly=weekly,
            uncharted=uncharted,
            wording=wording,
            week=week,
            odds=odds,
            outcomes=OUTCOMES["search"],
        )


def report_map(results: Results) -> folium.Map:
    """The report's map alone. It takes further Folium layers."""
    with language(results.options.language):
        return _map(results, map_data(results))


def notebook_html(results: Results) -> str:
    """The report as a notebook shows it."""
    return framed(report_html(results), "Nest search plan")


def _map(results: Results, data: dict[str, Any]) -> OfflineMap:
    drawn = [results.candidates, data["alerts"], data["used"]["points"]]
    latitude, longitude = (
        np.concatenate([it.get(c, []) for it in drawn]) for c in ("latitude", "longitude")
    )
    return OfflineMap(
        results.options,
        latitude=latitude,
        longitude=longitude,
        data=data,
        assets=["plan-map.css", "plan-evidence.js", "plan-map.js"],
        page_scripts=["report.js", "report-print.js"],
    )
