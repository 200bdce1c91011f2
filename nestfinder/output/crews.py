"""Each crew's own files: a page with its days, a GPX file and a workbook."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from nestfinder.analysis.results import Results
from nestfinder.output import gps
from nestfinder.output.fieldsheet import OUTCOMES
from nestfinder.output.geography import credits
from nestfinder.output.language import distance
from nestfinder.output.messages import sites, week
from nestfinder.output.page import render
from nestfinder.output.workbook import workbook
from nestfinder.spatial.projection import GEOD

#: The room for the stops in a day's sketch, in its own units.
_SKETCH = np.array([260, 110])


def crew_files(
    results: Results, sheet: pd.DataFrame, points: pd.DataFrame, stops: pd.DataFrame
) -> dict[str, bytes]:
    """The files of every crew by name, from the whole plan's sheet, waypoints and routes."""
    if results.rounds is None:
        return {}
    files, crews = {}, results.rounds.crews
    jobs = results.rounds.jobs.merge(sheet[["site_id", "place", "note"]])
    days: dict[str, dict[int, list[Any]]] = {name: {} for name in crews["name"]}
    for job in jobs.itertuples():
        days[job.crew].setdefault(job.day, []).append(job)
    shared = _context(results)
    for crew, stem in zip(crews.itertuples(), file_stems(crews["name"]), strict=True):
        rows = sheet[sheet["crew"] == crew.name].sort_values(["day", "stop"])
        own = points[points["site_id"].isin(rows["site_id"])]
        drawn = [(some, _sketch(crew, some)) for some in days[crew.name].values()]
        page = render("crew.html", crew=crew, days=drawn, **shared)
        files[f"{stem}.html"] = page.encode(errors="replace")
        files[f"{stem}.gpx"] = gps.gpx(own, stops[stops["crew"] == crew.name])
        files[f"{stem}.xlsx"] = workbook(rows)
    return files


def file_stems(names: Iterable[str]) -> list[str]:
    """For each crew, a start for file names that is safe and distinct on any system.

    >>> file_stems(["Équipe Nord", "équipe/nord", "..", "北"])
    ['crew_Equipe-Nord', 'crew_equipe-nord-2', 'crew_3', 'crew_北']
    """
    stems: dict[str, str] = {}
    for number, name in enumerate(names, start=1):
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
        plain = "-".join(re.findall(r"[^\W_]+", bare))[:40] or str(number)
        choices = (plain if n == 1 else f"{plain}-{n}" for n in count(1))
        stem = next(one for one in choices if one.casefold() not in stems)
        stems[stem.casefold()] = f"crew_{stem}"
    return list(stems.values())


def _context(results: Results) -> dict[str, Any]:
    """What every crew's page draws on."""
    stations: dict[int, list[Any]] = {}
    for station in results.stations.itertuples():
        stations.setdefault(station.rank, []).append(station)
    known = (*results.sites.itertuples(), *results.nests.itertuples())
    return {
        "summary": results.summary,
        "about": {one.site_id: one for one in known},
        "stations": stations,
        "outcomes": OUTCOMES,
        "credit": credits(),
        "wording": sites,
        "week": week,
    }


def _sketch(depot: Any, jobs: list[Any]) -> dict[str, Any]:
    """The depot and a day's stops around the origin, north up, and a scale bar."""
    ways = [GEOD.inv(depot.longitude, depot.latitude, at.longitude, at.latitude) for at in jobs]
    bearing, _, apart_m = np.transpose(ways)
    angle = np.radians(bearing)
    xy = np.vstack([[0, 0], np.column_stack([np.sin(angle), -np.cos(angle)]) * apart_m[:, None]])
    unit_m = max((np.ptp(xy, axis=0) / _SKETCH).max(), 5)
    bar_m = 10 ** np.floor(np.log10(100 * unit_m))
    middle = (xy.min(axis=0) + xy.max(axis=0)) / 2
    return {
        "points": ((xy - middle) / unit_m).round(1).tolist(),
        "bar": round(bar_m / unit_m, 1),
        "bar_label": distance(bar_m),
    }
