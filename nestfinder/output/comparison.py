"""A comparison of methods as text and as a page."""

import textwrap

import numpy as np
import pandas as pd

from nestfinder.analysis.compare.findings import Findings
from nestfinder.clustering.choice import WITHIN_FLIGHT
from nestfinder.output.comparison_figures import MapFrame, curve_charts, dendrogram_chart
from nestfinder.output.language import N_, _, distance, percent
from nestfinder.output.messages import reading
from nestfinder.output.page import counted, render

TEXT_WIDTH = 80
#: Each score's heading in a terminal and on the page, and its format.
SCORES = {
    "clusters": ("clusters", "Clusters", ",.0f"),
    "noise": ("noise", "Noise", "%"),
    "squared_error_km2": ("error", "Squared error, km² ↓", ",.1f"),
    "silhouette": ("silh.", "Silhouette ↑", ".2f"),
    "davies_bouldin": ("DB", "Davies-Bouldin ↓", ".2f"),
    "calinski_harabasz": ("CH", "Calinski-Harabasz ↑", ",.0f"),
    "stability": ("stable", "Stability ↑", ".2f"),
    "seconds": ("secs", "Seconds", ".2f"),
    "adjusted_rand": ("ARI", "Adjusted Rand ↑", ".2f"),
    "jaccard": ("Jacc.", "Jaccard ↑", ".2f"),
    "fowlkes_mallows": ("FM", "Fowlkes-Mallows ↑", ".2f"),
    "nmi": ("NMI", "NMI ↑", ".2f"),
    "nests_found": ("nests", "Nests found ↑", ",.0f"),
}
KEY = (
    "error: squared error in km2. silh.: silhouette. DB: Davies-Bouldin. CH: Calinski-Harabasz. "
    "stable: agreement under resampling. Lower is better for error and DB. Noise is left out of "
    "the four indices, which flatters a method that has much of it."
)
NOTES = {"failed": N_("Failed: {error}"), "ran_without": N_("Ran without {flags}.")}


def method_notes(findings: Findings) -> list[str]:
    """What there is to say of each method in the table, or ""."""
    notes = map(findings.notes.get, findings.table["method"])
    return [_(NOTES[note.code], **note.values) if note else "" for note in notes]


def comparison_text(findings: Findings) -> str:
    """The table and the verdicts, for a terminal."""
    table, cells = findings.table, _cells(findings.table)
    heads = [SCORES[name][0] for name in cells]
    rows = [["method", *heads], *np.column_stack([table["method"], cells]).tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    gap = "  " if sum(widths) + 2 * len(heads) <= TEXT_WIDTH else " "
    lines = [
        gap.join([name.ljust(widths[0]), *map(str.rjust, row, widths[1:])]) for name, *row in rows
    ]
    failed = table["clusters"].isna().to_numpy()
    for index in np.flatnonzero(failed):
        name = table["method"].iloc[index].ljust(widths[0]) + gap
        lines[1 + index] = _wrap(name + table["note"].iloc[index], " " * len(name))
    noted = table[~failed & (table["note"] != "")].groupby("note")["method"].agg(", ".join)
    after = [KEY, *(f"{names}: {note}" for note, names in noted.items())]
    after += [_choice(findings), _agreement(findings)]
    return "\n\n".join([_wrap(_basis(findings)), "\n".join(lines), *map(_wrap, after)])


def comparison_html(findings: Findings) -> str:
    """The page, as one file that needs no network."""
    scene, cells = findings.scene, _cells(findings.table)
    return render(
        "comparison.html",
        findings=findings,
        basis=_basis(findings),
        choice=_choice(findings),
        agreement=_agreement(findings),
        headings=[SCORES[name][1] for name in cells],
        rows=list(zip(findings.table.itertuples(), cells.to_numpy(), strict=True)),
        frame=MapFrame.around(scene.xy, findings.options.radius_m),
        curves=curve_charts(findings.choice, findings.options.k),
        dendrograms={name: dendrogram_chart(name, *tree) for name, tree in scene.trees.items()},
    )


def _cells(table: pd.DataFrame) -> pd.DataFrame:
    def text(value: float, style: str) -> str:
        if pd.isna(value):
            return "-"
        if style == "%":
            return percent(value)
        return f"{value:.2g}".replace("e+0", "e") if value >= 1e6 else format(value, style)

    shown = (name for name in SCORES if name in table)
    return pd.DataFrame({name: [text(v, SCORES[name][2]) for v in table[name]] for name in shown})


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(text, TEXT_WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def _basis(findings: Findings) -> str:
    summary, options = findings.summary, findings.options
    excluded = reading.excluded(summary["excluded"])
    sentences = [
        f"{counted(summary['clustered'], 'record')} clustered, with a budget of "
        f"{counted(options.k, 'site')} and a foraging range of {distance(summary['range_m'])}.",
        f"{counted(summary['rows_read'], 'row')} read, "
        f"{summary['rows_used']:,} used{f'; excluded: {excluded}' if excluded else ''}.",
        *reading.notes(summary["notes"]),
    ]
    if summary["later_nests"]:
        sentences.append(
            f"Of {counted(summary['later_nests'], 'nest')} reported later, those within "
            f"{distance(options.radius_m)} of a site count as found."
        )
    elif options.as_of:
        sentences.append("The records hold no later nest to score the sites on.")
    return " ".join(sentences)


def _choice(findings: Findings) -> str:
    choice, budget = findings.choice, findings.options.k
    if choice.colonies is None:
        verdict = (
            f"Suggested number of colonies: more than {choice.curve.index.max():,}, against a "
            f"budget of {budget:,}. Even that many clusters are wider than foragers fly."
        )
    else:
        verdict = (
            f"Suggested number of colonies: {choice.colonies:,}, against a budget of {budget:,}. "
            f"With that many, at least {WITHIN_FLIGHT:.0%} of the records are within flight of a "
            "centre."
        )
    if choice.knee is None or choice.best_silhouette is None:
        return verdict + " There are too few places for an elbow."
    return (
        f"{verdict} The elbow is at k = {choice.knee:,}, and the silhouette is highest at "
        f"k = {choice.best_silhouette:,}."
    )


def _agreement(findings: Findings) -> str:
    places, methods = findings.agreement, len(findings.scene.sites)
    within = f"within {distance(findings.summary['agreement_m'])}"
    if methods < 2:
        return "Agreement needs two methods or more."
    if places.empty:
        return f"No two methods have sites {within} of each other."
    best = places.iloc[0]
    top = f"{best.latitude:.5f}, {best.longitude:.5f}, which {best.votes} of them choose {within}"
    if not best.majority:
        return (
            f"No place has most of the {methods} methods behind it. The nearest to that is {top}."
        )
    agreed = counted(int(places["majority"].sum()), "place")
    return f"Most of the {methods} methods agree on {agreed}. The most promising is {top}."
