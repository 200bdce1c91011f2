"""The triage queue as files: the table, a page with its map, and the lists of what is left out.

Open reports are mostly people's homes. Without `exact_points`, no file says more of where one is
than the square that holds it.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from nestfinder.analysis.triage.pictures import thumbnail
from nestfinder.analysis.triage.queue import Ranking
from nestfinder.options import PageOptions
from nestfinder.output.folder import name_for, publish
from nestfinder.output.grids import PRIVATE_CELL_M, Grid
from nestfinder.output.ids import shown_ids
from nestfinder.output.language import language, percent
from nestfinder.output.maps import OfflineMap
from nestfinder.output.messages import reading, triage
from nestfinder.output.messages.places import places
from nestfinder.output.page import json_columns, render
from nestfinder.output.tables import csv_bytes

#: The page lists this many reports, and queue.csv all of them.
LISTED = 200
#: The verdict and the terminal speak of this many.
FIRST = 10
#: The map draws this many confirmed records, spread evenly through the input.
MOST_CONFIRMED = 3000
_DEGREES = ["latitude", "longitude"]


def queue_table(ranking: Ranking, most: int | None = None) -> pd.DataFrame:
    """The first open reports, or all, each with its reason and its place in words."""
    table = ranking.reports.iloc[:most].copy()
    at = table.columns.get_loc("file")
    table.insert(at, "reason", triage.reasons(ranking.grounds.iloc[:most]))
    table.insert(at + 1, "place", pd.array(_places(ranking, len(table)), dtype="str"))
    return table


def queue_text(ranking: Ranking) -> str:
    """The head of the queue, for a terminal."""
    total, counts = len(ranking.reports), ranking.excluded["reason"].value_counts()
    lines = [f"Rows read: {reading.excluded({'open': total, **counts})}."]
    if not total:
        lines.append("No report is waiting for a verdict.")
    for report in _for_show(ranking, FIRST).itertuples():
        name = f"{report.file} row {report.row}" if pd.isna(report.id) else report.id
        name = "".join(filter(str.isprintable, name))
        lines.append(f"{report.rank:>3}. {percent(report.probability):>4}  {report.place}: {name}")
        lines.append(f"{'':11}{report.reason}")
    notes = reading.notes(ranking.reading_notes) + triage.cautions(ranking.cautions)
    return "\n".join(lines + notes)


def save_queue(ranking: Ranking, folder: str | Path) -> list[Path]:
    """Write every file or none, and return their paths."""
    table = queue_table(ranking).drop(columns=[] if ranking.options.exact_points else _DEGREES)
    with language(ranking.options.language):
        page = _page(ranking, name_for(folder, "queue", "excluded.csv"))
    files = {
        "queue.html": page.encode(errors="replace"),
        "queue.csv": csv_bytes(table.round({"probability": 8, "priority": 8, "photo_score": 8})),
        "excluded.csv": csv_bytes(ranking.excluded),
    }
    if ranking.photos:
        files["photo-problems.csv"] = csv_bytes(ranking.photos.problems)
    return publish(folder, files, inputs=ranking.inputs)


def _for_show(ranking: Ranking, most: int) -> pd.DataFrame:
    table = queue_table(ranking, most)
    every = pd.concat([rows[["file", "id"]] for rows in (ranking.reports, ranking.excluded)])
    return table.assign(id=shown_ids(table, every))


def _places(ranking: Ranking, count: int) -> list[str]:
    """The first reports' places: without `exact_points`, those of their squares' middles."""
    latitude, longitude = ranking.reports[_DEGREES].to_numpy(dtype=float).T
    if ranking.options.exact_points or not count:
        return places(latitude[:count], longitude[:count])
    grid = Grid.over(latitude, longitude, PRIVATE_CELL_M, most_cells=len(latitude))
    cells, of_report = np.unique(grid.cell[:count], return_inverse=True)
    north, east = grid.middles()
    names = places(north[cells], east[cells], step_m=1000)
    return np.array(names, dtype=object)[of_report].tolist()


def _page(ranking: Ranking, excluded_name: str) -> str:
    listed, options, thumbnails = _for_show(ranking, LISTED), ranking.options, {}
    if ranking.photos and options.thumbnails:
        thumbnails = ranking.photos.best["path"].reindex(listed.index).dropna().map(thumbnail)
    shown = listed.iloc[:, listed.columns.get_loc("longitude") + 1 :]
    drawn = ranking.confirmed.iloc[:: len(ranking.confirmed) // MOST_CONFIRMED + 1]
    chart, side_m = _map(ranking.reports, drawn, options) if len(listed) else (None, None)
    return render(
        "queue.html",
        ranking=ranking,
        reports=listed.to_dict("index"),
        first=listed.head(FIRST),
        shown={row: texts.dropna() for row, texts in shown.iterrows()},
        thumbnails=thumbnails,
        excluded=reading.excluded(ranking.excluded["reason"].value_counts().to_dict()),
        excluded_name=excluded_name,
        confirmed_drawn=len(drawn),
        cautions=triage.cautions(ranking.cautions),
        notes=reading.notes(ranking.reading_notes),
        side_m=side_m,
        map=chart and chart.parts(),
    )


def _map(
    queue: pd.DataFrame, confirmed: pd.DataFrame, options: PageOptions
) -> tuple[OfflineMap, float]:
    """The map, and the side of its squares."""
    grid = Grid.over(queue["latitude"].to_numpy(), queue["longitude"].to_numpy(), PRIVATE_CELL_M)
    squares = grid.counts()
    squares["cells"]["probability"] = (
        queue["probability"].groupby(grid.cell).max().round(3).tolist()
    )
    listed = queue.head(LISTED)[_DEGREES if options.exact_points else []].round(5)
    data = {
        "grid": squares,
        "listed": json_columns(listed.assign(cell=grid.cell[:LISTED])),
        "confirmed": json_columns(confirmed.round(5)),
    }
    latitude, longitude = grid.middles()
    assets = ["queue.js", "queue.css"]
    chart = OfflineMap(options, latitude=latitude, longitude=longitude, data=data, assets=assets)
    return chart, grid.side_m
