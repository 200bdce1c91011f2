"""The triage queue as files: the table, a page with its map, and the lists of what is left out."""

from pathlib import Path

import numpy as np
import pandas as pd

from nestfinder.analysis.triage.pictures import thumbnail
from nestfinder.analysis.triage.queue import Ranking
from nestfinder.options import PageOptions
from nestfinder.output.folder import publish
from nestfinder.output.grids import Grid
from nestfinder.output.language import percent
from nestfinder.output.mapdata import PRIVATE_CELL_M
from nestfinder.output.maps import OfflineMap
from nestfinder.output.messages import reading, triage
from nestfinder.output.page import counted, json_columns, render
from nestfinder.output.tables import csv_bytes

#: The page lists this many reports, and queue.csv all of them.
LISTED = 200
PRINTED = 10
#: The map draws this many confirmed records, spread evenly through the input.
MOST_CONFIRMED = 3000
_DEGREES = ["latitude", "longitude"]


def queue_table(ranking: Ranking) -> pd.DataFrame:
    """The open reports, each with its reason in words."""
    table = ranking.reports.copy()
    table.insert(table.columns.get_loc("file"), "reason", triage.reasons(ranking.grounds))
    return table


def queue_text(ranking: Ranking) -> str:
    """The head of the queue, for a terminal."""
    total, counts = len(ranking.reports), ranking.excluded["reason"].value_counts()
    read = f"Read {counted(total + len(ranking.excluded), 'row')}: "
    lines = [read + reading.excluded({"open": total, **counts}) + "."]
    if not total:
        lines.append("No report is waiting for a verdict.")
    for report in queue_table(ranking).head(PRINTED).itertuples():
        name = f"{report.file} row {report.row}" if pd.isna(report.id) else report.id
        name = "".join(filter(str.isprintable, name))
        lines += [
            f"{report.rank:>3}. {percent(report.probability):>4}  {name}",
            f"{'':11}{report.reason}",
        ]
    return "\n".join(
        lines + reading.notes(ranking.reading_notes) + triage.cautions(ranking.cautions)
    )


def save_queue(ranking: Ranking, folder: Path) -> list[Path]:
    """Write every file or none. The queue's columns after `longitude` are those asked to be shown.

    Open reports are mostly people's homes, so no file has their positions without `exact_points`.
    """
    queue, options, photos = queue_table(ranking), ranking.options, ranking.photos
    confirmed, excluded, thumbnails = ranking.confirmed, ranking.excluded, {}
    if photos and options.thumbnails:
        thumbnails = photos.best["path"].reindex(queue.index[:LISTED]).dropna().map(thumbnail)
    # A report in the same folder keeps its own list, which its summary counts.
    beside_report = (folder.expanduser() / "summary.json").exists()
    excluded_name = "queue-excluded.csv" if beside_report else "excluded.csv"
    listed = queue.head(LISTED)
    shown = listed.iloc[:, list(queue.columns).index("longitude") + 1 :]
    drawn = confirmed.iloc[:: len(confirmed) // MOST_CONFIRMED + 1]
    chart, side_m = _map(queue, drawn, options) if len(queue) else (None, None)
    page = render(
        "queue.html",
        reports=listed.to_dict("index"),
        shown={row: texts.dropna() for row, texts in shown.iterrows()},
        thumbnails=thumbnails,
        total=len(queue),
        expected=queue["probability"].sum(),
        expected_listed=listed["probability"].sum(),
        excluded=excluded["reason"].value_counts(),
        excluded_name=excluded_name,
        confirmed=len(confirmed),
        confirmed_drawn=len(drawn),
        species=ranking.species,
        cautions=triage.cautions(ranking.cautions),
        notes=reading.notes(ranking.reading_notes),
        exact=options.exact_points,
        side_m=side_m,
        map=chart and chart.parts(),
    )
    table = queue if options.exact_points else queue.drop(columns=_DEGREES)
    files = {
        "queue.html": page.encode(errors="replace"),
        "queue.csv": csv_bytes(table.round({"probability": 8, "priority": 8, "photo_score": 8})),
        excluded_name: csv_bytes(excluded),
        "photo-problems.csv": csv_bytes(photos.problems) if photos else None,
    }
    return publish(folder, files, inputs=ranking.inputs)


def _map(
    queue: pd.DataFrame, confirmed: pd.DataFrame, options: PageOptions
) -> tuple[OfflineMap, float]:
    """The map, and the side of its squares."""
    grid = Grid.over(queue["latitude"].to_numpy(), queue["longitude"].to_numpy(), PRIVATE_CELL_M)
    likeliest = np.zeros(len(grid.x))
    np.maximum.at(likeliest, grid.cell, queue["probability"].to_numpy())
    squares = grid.counts()
    squares["cells"]["probability"] = likeliest.round(3).tolist()
    places = queue.head(LISTED)[_DEGREES].round(5)
    listed = places if options.exact_points else places[[]]
    data = {
        "grid": squares,
        "listed": json_columns(listed.assign(cell=grid.cell[:LISTED])),
        "confirmed": json_columns(confirmed.round(5)),
    }
    rough = places.round(1)
    chart = OfflineMap(
        options,
        latitude=rough["latitude"],
        longitude=rough["longitude"],
        data=data,
        assets=["queue.js", "queue.css"],
    )
    return chart, grid.side_m
