"""A comparison of methods as text and as a page."""

import textwrap

import numpy as np
import pandas as pd

from nestfinder.analysis.compare.findings import Findings
from nestfinder.output.comparison_figures import MapFrame, curve_charts, dendrogram_chart
from nestfinder.output.language import N_, _, language, number, share
from nestfinder.output.messages import comparison as wording
from nestfinder.output.messages import reading
from nestfinder.output.messages.places import places
from nestfinder.output.page import render

TEXT_WIDTH = 80
#: Each score's heading in a terminal and on the page, and its decimals. None is a percentage.
SCORES = {
    "nests_found": ("found", N_("Nests found ↑"), 0),
    "expected_nests": ("nests", N_("Expected nests ↑"), 2),
    "clusters": ("n", N_("Clusters"), 0),
    "noise": ("noise", N_("Noise"), None),
    "squared_error_km2": ("error", N_("Squared error, km² ↓"), 1),
    "silhouette": ("silh.", N_("Silhouette ↑"), 2),
    "davies_bouldin": ("DB", "Davies-Bouldin ↓", 2),
    "calinski_harabasz": ("CH", "Calinski-Harabasz ↑", 0),
    "stability": ("stable", N_("Stability ↑"), 2),
    "seconds": ("secs", N_("Seconds"), 2),
    "adjusted_rand": ("ARI", N_("Adjusted Rand ↑"), 2),
    "jaccard": ("Jacc.", "Jaccard ↑", 2),
    "fowlkes_mallows": ("FM", "Fowlkes-Mallows ↑", 2),
    "nmi": ("NMI", "NMI ↑", 2),
}
KEY = (
    "nests: expected in the sites. n: clusters. error: squared error in km2. silh.: silhouette. "
    "DB: Davies-Bouldin. CH: Calinski-Harabasz. stable: agreement under resampling. Lower is "
    "better for error and DB. Noise is left out of the four indices, which flatters a method that "
    "has much of it."
)


def comparison_text(findings: Findings) -> str:
    """The verdicts and the table, for a terminal."""
    ran, summary = findings.ranked, findings.summary
    cells = _cells(ran).rename(columns=lambda name: SCORES[name][0]).set_axis(ran["method"].array)
    rows = [["method", *cells], *cells.reset_index().to_numpy().tolist()]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = [" ".join([name.ljust(first), *map(str.rjust, row, widths)]) for name, *row in rows]
    noted = findings.table.groupby(np.array(wording.method_notes(findings)))["method"]
    read = f"Rows read: {reading.excluded({'used': summary['rows_used']} | summary['excluded'])}."
    before = [
        f"{wording.headline(findings)}. {wording.why_best(findings)}",
        wording.choice(findings),
    ]
    after = [KEY, *(f"{', '.join(names)}: {note}" for note, names in noted if note)]
    after += [wording.agreement(findings), wording.basis(findings)]
    after.append(" ".join([read, *reading.notes(summary["notes"])]))
    return "\n\n".join([*map(_wrap, before), "\n".join(lines), *map(_wrap, after)])


def comparison_html(findings: Findings) -> str:
    """The page, as one file that needs no network, in the options' language."""
    scene, ran, shared = findings.scene, findings.ranked, findings.worthwhile
    frame = MapFrame.around(scene.xy, findings.options.radius_m)
    with language(findings.options.language):
        cells = _cells(ran)
        return render(
            "comparison.html",
            findings=findings,
            wording=wording,
            shared=shared.assign(place=places(shared["latitude"], shared["longitude"])),
            headings=[_(SCORES[name][1]) for name in cells],
            rows=list(zip(ran.itertuples(), cells.to_numpy(), strict=True)),
            notes=dict(zip(findings.table["method"], wording.method_notes(findings), strict=True)),
            reading_notes=reading.notes(findings.summary["notes"]),
            frame=frame,
            ground=frame.ground(scene.projection),
            curves=curve_charts(findings.choice, findings.options.k),
            dendrograms={name: dendrogram_chart(name, *tree) for name, tree in scene.trees.items()},
        )


def _cells(table: pd.DataFrame) -> pd.DataFrame:
    def text(value: float, decimals: int | None) -> str:
        if pd.isna(value):
            return "-"
        if decimals is None:
            return share(value)
        return f"{value:.2g}".replace("e+0", "e") if value >= 1e6 else number(value, decimals)

    shown = (name for name in SCORES if name in table)
    return pd.DataFrame({name: [text(v, SCORES[name][2]) for v in table[name]] for name in shown})


def _wrap(text: str) -> str:
    return textwrap.fill(text, TEXT_WIDTH, break_on_hyphens=False)
