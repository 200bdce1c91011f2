"""A programme's status as files: one page, and its tables."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from markupsafe import Markup

from nestfinder import progress, seasons
from nestfinder.analysis.inputs import input_paths
from nestfinder.analysis.status import Assessment
from nestfinder.output import exports
from nestfinder.output.charts import PALETTE, inline_svg, new_axes
from nestfinder.output.comparison_figures import MapFrame
from nestfinder.output.folder import publish
from nestfinder.output.language import _, day, language, number
from nestfinder.output.messages import reading
from nestfinder.output.messages import status as words
from nestfinder.output.page import render
from nestfinder.output.tables import csv_bytes
from nestfinder.planning.effort import TARGET, TRAP_DAYS
from nestfinder.schema import Floats

#: The maps and the chart show this many of the latest seasons.
SHOWN_SEASONS = 6


def worded_table(table: pd.DataFrame) -> pd.DataFrame:
    """A table of seasons as users get it, with the reasons for its blanks as a `note`."""
    notes = pd.array([words.blanks(codes) for codes in table["blanks"]], dtype="str")
    return table.drop(columns="blanks").assign(note=notes)


def save_status(status: Assessment, folder: str | Path) -> list[Path]:
    """Write every file or none, and return their paths."""
    files = {
        "status.html": status_html(status).encode(errors="replace"),
        "status.csv": _csv(status.seasons),
        "status_by_area.csv": None if status.areas is None else _csv(status.areas),
        "excluded.csv": exports.excluded_csv(status.intake.records),
    }
    return publish(folder, files, inputs=input_paths(status.intake, status.options))


def status_html(status: Assessment) -> str:
    """The page, in the options' language."""
    outlook, areas = status.outlook, status.areas
    progress.announce("Writing the page")
    if areas is not None:
        latest = areas.drop_duplicates("area", keep="last")
        areas = latest.sort_values(["occupied_km2", "nests_left"], ascending=False, kind="stable")
    with language(status.options.language):
        names = [words.season_name(year, status.seen.southern) for year in status.seasons["season"]]
        shown = dict(enumerate(names, status.watch.evidence.season + 1 - len(names)))
        shown = dict(list(shown.items())[-SHOWN_SEASONS:])
        return render(
            "status.html",
            status=status,
            intake=status.intake,
            words=words,
            names=names,
            areas=areas,
            designs=outlook.designs if outlook else [],
            target=TARGET,
            trap_days=TRAP_DAYS,
            maps=_maps(status, shown) if len(status.tallies) else None,
            charts=_charts(status, shown),
            notes=reading.notes(status.intake.notes),
        )


def _csv(table: pd.DataFrame) -> bytes:
    whole = dict.fromkeys(
        ["season", "nests_left_low", "nests_left_high", "nests_destroyed"], "Int64"
    )
    rounded_down = np.floor(table["freedom"] * 1e4) / 1e4
    return csv_bytes(worded_table(table).astype(whole).assign(freedom=rounded_down))


def _maps(status: Assessment, names: dict[int, str]) -> dict[str, Any]:
    """One frame for all seasons, and what each season's map shows on it."""
    tallies = status.tallies
    recent = tallies[tallies.season >= min(names)]
    framed = recent if recent.positive.any() or recent.trap.any() else tallies
    middles = np.vstack(
        [framed.squares(), np.unique(framed.xy[~framed.positive] // 2000, axis=0) * 2000]
    )
    frame = MapFrame.around(middles, max(status.watch.range_m, 1000))

    def dots(xy: Floats) -> str:
        pixels = np.unique(np.rint(frame.on_map(xy[frame.holds(xy)])).astype(int), axis=0)
        return "".join(f"M{x} {y}h0" for x, y in pixels.tolist())

    seasons_shown = {}
    for season, name in names.items():
        own = tallies[tallies.season == season]
        layers = {
            "looked": own.xy[~own.positive],
            "before": tallies[tallies.season < season].squares(),
            "hornets": own.xy[own.positive & ~own.nest],
            "nests": own.xy[own.nest],
        }
        seasons_shown[name] = {layer: dots(xy) for layer, xy in layers.items()}
    rings = shapely.get_rings(
        shapely.get_parts(shapely.simplify(status.ground.shape, frame.width_m / 800))
    )
    lines = (frame.on_map(shapely.get_coordinates(ring)) for ring in rings)
    return {
        "frame": frame,
        "ground": frame.ground(status.seen.projection),
        "border": "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in line) for line in lines),
        "seasons": seasons_shown,
        "few": recent.positive.sum() < 300,
        "off": int((~frame.holds(recent.xy[recent.positive])).sum()),
    }


def _charts(status: Assessment, names: dict[int, str]) -> dict[str, Markup]:
    """The finds of each season added up by date, for nests and for hornets, by their titles."""
    tallies, charts, current = status.tallies, {}, max(names)
    kinds = {
        _("Nests found, by date"): tallies.nest * 1.0,
        _("Hornets seen or caught, by date"): tallies.sighting + tallies.caught,
    }
    for title, counts in kinds.items():
        if status.seen.date is None or not counts[tallies.season >= min(names)].any():
            continue
        axes = new_axes("", "", (5.2, 2.9))
        for season, name in names.items():
            own, now = tallies.season == season, season == current
            months = np.linspace(0, status.watch.evidence.now % 12 + 0.02 if now else 12, 120)
            totals = np.histogram(tallies.month[own], months, weights=counts[own])[0].cumsum()
            colour = "#d9480f" if now else PALETTE[(current - season + 2) % len(PALETTE)]
            line = {"color": colour, "linewidth": 3 if now else 1.3, "clip_on": False}
            axes.step(months, [0, *totals], where="post", label=name, **line)
        ticks = range(0, 12, 2)
        labels = [day(seasons.first_day(month, status.seen.southern), "MMM") for month in ticks]
        axes.set(xticks=ticks, xticklabels=labels, xlim=(0, 12), ylim=(0, None))
        axes.locator_params(axis="y", integer=True)
        axes.yaxis.set_major_formatter(lambda value, at: number(value))
        axes.legend(frameon=False, fontsize=9, loc="upper left")
        charts[title] = inline_svg(axes.figure, title)
    return charts
