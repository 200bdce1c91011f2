"""The small maps and the charts of a comparison."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from babel.numbers import format_decimal
from markupsafe import Markup

from nestfinder.clustering import NOISE
from nestfinder.clustering.choice import Choice
from nestfinder.output.charts import PALETTE, inline_svg, new_axes
from nestfinder.output.geography import lines
from nestfinder.output.language import _, locale, number
from nestfinder.schema import Bools, Floats, Ints
from nestfinder.spatial import land, places
from nestfinder.spatial.boxes import Box
from nestfinder.spatial.projection import Projection

#: A map's width in its own units.
WIDTH = 400
OUTLINE_POINTS = 6000
MOST_LEAVES = 24
GREY = "#aab1bd"


@dataclass(frozen=True)
class MapFrame:
    """The ground that every small map shows."""

    centre: Floats
    width_m: float
    height: int

    @classmethod
    def around(cls, xy: Floats, margin_m: float) -> Self:
        """A frame on the bulk of the points, which a distant stray does not widen."""
        away_m = np.hypot(*(xy - np.median(xy, axis=0)).T)
        bulk = xy[away_m <= 5 * np.quantile(away_m, 0.75) + 10 * margin_m]
        wide_m, tall_m = 1.15 * np.ptp(bulk, axis=0) + 4 * margin_m
        shape = np.clip(tall_m / wide_m, 0.55, 1)
        centre = (bulk.min(axis=0) + bulk.max(axis=0)) / 2
        return cls(centre, max(wide_m, tall_m / shape), round(WIDTH * shape))

    def holds(self, xy: Floats) -> Bools:
        """Which points are on the map."""
        across, down = np.abs(self._offsets(xy)).T
        return (across <= WIDTH / 2) & (down <= self.height / 2)

    def marks(self, xy: Floats) -> list[tuple[int, int, int]]:
        """The number from 1, and the position on the map, of each point that is on it."""
        at = np.rint(self.on_map(xy)).astype(int).tolist()
        return [(int(row) + 1, at[row][0], at[row][1]) for row in np.flatnonzero(self.holds(xy))]

    def dots(self, xy: Floats, labels: Ints | None = None) -> list[tuple[str, str]]:
        """The points as one path for each colour. Noise is grey, and lies underneath."""
        labels = np.full(len(xy), NOISE) if labels is None else labels
        shades = np.where(labels == NOISE, 0, 1 + labels % len(PALETTE))
        return [
            (colour, "".join(f"M{x} {y}h0" for _, x, y in self.marks(xy[shades == shade])))
            for shade, colour in enumerate((GREY, *PALETTE))
            if shade in shades
        ]

    def ground(self, projection: Projection) -> dict[str, Any]:
        """The land, lakes, islands and rivers as paths, and the largest towns that have room."""
        box = Box.around(*projection.to_degrees(self.centre[None]), self.width_m)

        def path(line: Floats) -> str:
            points = self.on_map(projection.to_metres(line[:, 1], line[:, 0]))
            return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points)

        outline = vars(land.outline(box, OUTLINE_POINTS))
        paths = {name: "".join(map(path, lines(shapes))) for name, shapes in outline.items()}
        towns = places.towns(box)
        named: dict[tuple[int, int], tuple[str, int, int]] = {}
        for row, x, y in self.marks(projection.to_metres(towns["latitude"], towns["longitude"])):
            named.setdefault((x // 130, y // 70), (towns["name"].iloc[row - 1], x, y))
        return {"paths": paths, "towns": list(named.values())}

    def on_map(self, xy: Floats) -> Floats:
        """Positions in the map's own units."""
        return self._offsets(xy) + [WIDTH / 2, self.height / 2]

    def _offsets(self, xy: Floats) -> Floats:
        return (xy - self.centre) * [1, -1] * WIDTH / self.width_m


def curve_charts(choice: Choice, budget: int) -> dict[str, Markup]:
    """The elbow curve and the silhouette by k, by their titles. One with no line is left out."""
    charts = {}
    for title, column, label, mark, at in (
        (_("Elbow curve"), "squared_error_km2", _("Squared error, km²"), _("elbow"), choice.knee),
        (_("Silhouette by k"), "silhouette", _("Silhouette"), _("highest"), choice.best_silhouette),
    ):
        values = choice.curve[column].dropna()
        if len(values) < 2:
            continue
        axes = new_axes(label, _("Clusters, k"))
        axes.plot(values.index, values, ".-", color=PALETTE[3])
        if at is not None:
            ring = {"markersize": 12, "fillstyle": "none", "markeredgewidth": 2}
            axes.plot(at, values[at], "o", color=PALETTE[4], label=f"{mark}: {number(at)}", **ring)
        axes.axvline(budget, color="#596273", linestyle="--", label=_("budget: {k}", k=budget))
        if choice.colonies is not None:
            suggested = _("suggested colonies: {n}", n=choice.colonies)
            axes.axvline(choice.colonies, color=PALETTE[1], linestyle=":", label=suggested)
        if max(values.index[-1], budget) > 40:
            axes.set_xscale("log")
        else:
            axes.locator_params(axis="x", integer=True)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(lambda value, at: format_decimal(value, locale=locale()))
        axes.figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize=9)
        charts[title] = inline_svg(axes.figure, title)
    return charts


def dendrogram_chart(linkage: str, merges: Floats, clusters: int) -> Markup:
    """The top of a dendrogram, with a line where it is cut."""
    from scipy.cluster.hierarchy import dendrogram

    points = len(merges) + 1
    merges = merges * [1, 1, 1e-3, 1]
    axes = new_axes(_("Merged at, km"), _("Records in each branch"), size=(4.2, 2.9))
    dendrogram(
        merges,
        MOST_LEAVES,
        "lastp",
        ax=axes,
        leaf_font_size=8,
        leaf_rotation=90 if points > MOST_LEAVES else 0,
        leaf_label_func=lambda node: "1" if node < points else f"{merges[node - points, 3]:.0f}",
        link_color_func=lambda node: PALETTE[3],
    )
    if 1 < clusters < points:
        height = (merges[-clusters, 2] + merges[1 - clusters, 2]) / 2
        axes.axhline(height, color=PALETTE[4], linestyle="--")
    return inline_svg(axes.figure, _("Dendrogram of {method}", method=linkage))
