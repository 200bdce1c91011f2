"""All that the report's map is given. What is not here cannot leak from the page."""

from typing import Any

import numpy as np
import pandas as pd
import shapely

from nestfinder.analysis.results import Results
from nestfinder.output.charts import PALETTE
from nestfinder.output.grids import PRIVATE_CELL_M, Grid
from nestfinder.output.ids import shown_ids
from nestfinder.output.language import _, distance
from nestfinder.output.maps import geojson
from nestfinder.output.messages import sites as wording
from nestfinder.output.messages.places import places
from nestfinder.output.page import json_columns
from nestfinder.output.waypoints import routes
from nestfinder.schema import Floats, Ints, Kind, Reason
from nestfinder.seasons import day_numbers, seen
from nestfinder.spatial.boxes import unit_vectors

#: A layer draws at most this many records one by one.
MAX_POINTS = 10_000
#: Each of the surface and the regions is simplified to this many vertices.
MAX_VERTICES = 50_000
#: A band under both this share of the darkest and this density would only tint the whole map.
FAINTEST_SHARE = 0.02
FAINTEST_PER_KM2 = 0.03
DENSITY_CELL_M = 200
#: The date slider follows a grid of more records than this by the week, and not by the day.
MAX_DAILY = 20_000
_DEGREES = ["latitude", "longitude"]
_MEASURES = ["bearing_deg", "round_trip_min", "near_m", "far_m", "count", "days", "radius_m"]
_MEASURES += ["uncertainty_m", "detection", "probability"]


def map_data(results: Results) -> dict[str, Any]:
    """The plan and its evidence as lists and numbers. `notes` tells what was aggregated."""
    used = np.flatnonzero(results.records["used"])
    span = _season_span(results)
    layers = {"used": _evidence(results, used, span)}
    layers |= {why: _withheld(results, why, span) for why in (Reason.UNVERIFIED, Reason.REJECTED)}
    density = results.surface["nests_per_km2"]
    surface = results.surface[density >= min(FAINTEST_PER_KM2, FAINTEST_SHARE * density.max())]
    bands = zip(surface["nests_per_km2"], _outlines(surface), strict=True)
    return {
        "k": len(results.sites),
        "palette": PALETTE,
        "sites": _sites(results),
        "surface": [{"least": float(f"{least:.2g}"), "shape": shape} for least, shape in bands],
        "centroids": _columns(results.centroids),
        "route": _columns(results.route[_DEGREES]),
        "rounds": _rounds(results),
        "alerts": _columns(results.alerts[["site_id", *_DEGREES]]),
        "start": results.options.start,
        "range_m": results.summary["range_m"],
        "span": span,
        "shown": [str(name) for name in results.shown.columns],
        "notes": [layer.pop("note") for layer in layers.values() if "note" in layer],
        **layers,
    }


def _rounds(results: Results) -> list[dict[str, Any]]:
    """Each crew that has a job, with the stops of each of its days, from the depot and back."""
    return [
        {
            "crew": crew,
            "days": [_columns(day[_DEGREES]) for number, day in stops.groupby("day")],
        }
        for crew, stops in routes(results).groupby("crew", sort=False)
    ]


def _sites(results: Results) -> list[dict[str, Any]]:
    regions = results.regions
    keys = zip(regions["rank"], regions["level"], strict=True)
    outlines = dict(zip(keys, _outlines(regions), strict=True))
    stations: dict[int, list[str]] = {}
    for station in results.stations.sort_values("order").itertuples():
        stations.setdefault(station.rank, []).append(wording.position(station))
    sites = results.candidates
    named = places(sites["latitude"], sites["longitude"])
    return [
        {
            "rank": int(site.rank),
            "id": site.site_id,
            "place": place,
            "colour": colour,
            "budget": wording.budget(site.rank),
            "position": wording.position(site),
            "radius_m": float(site.radius_m),
            "weak": site.evidence == "weak",
            "headline": wording.headline(site),
            "facts": wording.site_facts(site),
            "regions": [outlines[site.rank, level] for level in (0.5, 0.9)],
            "stations": stations.get(site.rank, []),
        }
        for site, place, colour in zip(sites.itertuples(), named, _colours(sites), strict=True)
    ]


def _colours(sites: pd.DataFrame) -> list[str]:
    """Each site takes the colour whose nearest better site is furthest, so neighbours differ."""
    points = unit_vectors(sites["latitude"], sites["longitude"])
    closeness, colours = np.full((len(PALETTE), len(sites)), -np.inf), []
    for at, point in enumerate(points):
        colours.append(closeness[:, at].argmin())
        closeness[colours[-1]] = np.maximum(closeness[colours[-1]], points @ point)
    return [PALETTE[at] for at in colours]


def _outlines(frame: Any) -> list[Any]:
    shapes, tolerance_deg = frame.geometry.to_numpy(), 2e-5
    while shapely.get_num_coordinates(shapes).sum() > MAX_VERTICES:
        shapes = shapely.simplify(shapes, tolerance_deg, preserve_topology=False)
        tolerance_deg *= 3
    return geojson(shapes)


def _season_span(results: Results) -> list[int] | None:
    """The season's first day with a record on the map, and its last or `as_of`, if those differ."""
    records = results.records
    drawn = records["used"] | records["reason"].isin([Reason.UNVERIFIED, Reason.REJECTED])
    days = day_numbers(seen(records))[drawn & (records["seasons_ago"] == 0)]
    days = np.append(days, day_numbers(results.options.as_of))
    days = days[~np.isnan(days)]
    return [int(days.min()), int(days.max())] if len(days) and np.ptp(days) else None


def _evidence(results: Results, used: Ints, span: list[int] | None) -> dict[str, Any]:
    if len(used) <= MAX_POINTS:
        return {"points": _points(results, used)}
    grid, counts = _squares(results.records, used, DENSITY_CELL_M, span)
    counts["cells"]["site"] = grid.shared(results.records["site"].to_numpy()[used]).tolist()
    chosen = _least(used, _remoteness(results, used))
    note = _(
        "The map aggregates the {n} records used into squares of about {side}. It draws the "
        "{drawn} that matter most to the sites one by one. The plan itself rests on them all.",
        n=len(used),
        side=distance(grid.side_m),
        drawn=len(chosen),
    )
    return {"points": _points(results, chosen), "grid": counts, "note": note}


def _remoteness(results: Results, used: Ints) -> Floats:
    """Least for nests to destroy, then by distance from the site that a record supports."""
    records, sites = results.records, results.candidates
    rank = records["site"].to_numpy()[used]
    site_latitude = np.append(np.nan, sites["latitude"])[rank]
    north = records["latitude"].to_numpy()[used] - site_latitude
    east = records["longitude"].to_numpy()[used] - np.append(np.nan, sites["longitude"])[rank]
    near = np.flatnonzero(rank)
    # Of the records that support no site, field work comes before sightings.
    remoteness = np.where((records["kind"] == Kind.SIGHTING).to_numpy()[used], np.inf, 1000.0)
    east = ((east[near] + 180) % 360 - 180) * np.cos(np.radians(site_latitude[near]))
    remoteness[near] = np.hypot(north[near], east)
    remoteness[np.isin(used, results.nests.index)] = -1
    return remoteness


def _least(rows: Ints, keys: Floats) -> Ints:
    """The rows with the least keys, in their order. A row with an infinite key is left out."""
    rows, keys = rows[keys < np.inf], keys[keys < np.inf]
    if len(rows) <= MAX_POINTS:
        return rows
    cut = np.partition(keys, MAX_POINTS)[MAX_POINTS]
    return np.sort(np.concatenate([rows[keys < cut], rows[keys == cut]])[:MAX_POINTS])


def _withheld(results: Results, reason: Reason, span: list[int] | None) -> dict[str, Any]:
    """Rejected or unverified reports, which are mostly people's homes."""
    rows = np.flatnonzero(results.records["reason"] == reason)
    if not len(rows):
        return {}
    if results.options.exact_points and len(rows) <= MAX_POINTS:
        return {"points": _points(results, rows)}
    grid, counts = _squares(results.records, rows, PRIVATE_CELL_M, span)
    note = _(
        "{reports} ({n}) are aggregated into squares of about {side}, in a layer that starts off.",
        reports=_("Rejected reports") if reason == Reason.REJECTED else _("Unverified reports"),
        n=len(rows),
        side=distance(grid.side_m),
    )
    if not results.options.exact_points:
        return {"grid": counts, "note": note}
    likeliest = _least(rows, -np.nan_to_num(results.records["probability"].to_numpy()[rows]))
    note += " " + _("It draws {n} of them one by one, the likeliest first.", n=MAX_POINTS)
    return {"grid": counts, "note": note, "points": _points(results, likeliest)}


def _squares(
    records: pd.DataFrame, rows: Ints, least_side_m: float, span: list[int] | None
) -> tuple[Grid, dict[str, Any]]:
    """A grid, and its counts: in all, and by the day on which the date slider brings them in."""
    latitude, longitude = (records[c].to_numpy()[rows] for c in _DEGREES)
    grid, (first, last) = Grid.over(latitude, longitude, least_side_m), span or (0, 0)
    days = np.nan_to_num(day_numbers(seen(records))[rows], nan=first).clip(first, last)
    step = 1 if len(rows) <= MAX_DAILY else 7
    steps = (last - first) // step + 1
    slot = grid.cell * steps + (last - days.astype(np.intp)) // step
    taken = np.flatnonzero(count := np.bincount(slot))
    tallies = {"cell": taken // steps, "day": last - taken % steps * step, "count": count[taken]}
    if not np.isnan(probability := records["probability"].to_numpy()[rows]).all():
        tallies["probability"] = pd.Series(probability).groupby(slot).max().round(2).to_numpy()
    return grid, grid.counts() | {"days": {name: it.tolist() for name, it in tallies.items()}}


def _points(results: Results, rows: Ints) -> dict[str, list[Any]]:
    records = results.records.iloc[rows]
    table = records[["latitude", "longitude", "kind", "row", "site"]].assign(
        id=shown_ids(records, results.records),
        day=pd.array(day_numbers(seen(records)), dtype="Int64"),
        removed=pd.array(day_numbers(records["removed"]), dtype="Int64"),
        earlier=records["seasons_ago"].where(records["seasons_ago"] > 0),
        destroy=results.nests["site_id"].reindex(records.index),
        **records[_MEASURES].round(2),
    )
    if len(results.summary["inputs"]) > 1:
        table["file"] = records["file"]
    for at, name in enumerate(results.shown):
        table[f"shown{at}"] = results.shown[name].iloc[rows].to_numpy()
    return _columns(table.dropna(axis="columns", how="all"))


def _columns(frame: pd.DataFrame) -> dict[str, list[Any]]:
    return json_columns(frame.round({"latitude": 5, "longitude": 5}))
