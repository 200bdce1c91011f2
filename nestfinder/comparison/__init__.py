"""Every method side by side on the user's own records, and the choice of k."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed
from scipy.spatial import KDTree

from nestfinder import clustering, progress
from nestfinder.backtesting import finds, later_nests
from nestfinder.clustering import METHODS, NOISE, hierarchy, indices
from nestfinder.clustering.choice import Choice, choose_k
from nestfinder.clustering.settings import FLIGHT_RANGES, Settings
from nestfinder.comparison.agreement import agreed_places
from nestfinder.comparison.trials import Trial, attempt, try_clusterer
from nestfinder.errors import InputError, OptionError
from nestfinder.options import ClusterOptions, CompareOptions, MethodOptions, SiteOptions, takes
from nestfinder.output.comparison import (
    SCORES,
    Findings,
    Scene,
    comparison_html,
    comparison_text,
)
from nestfinder.output.folder import publish
from nestfinder.output.messages import reading
from nestfinder.output.page import framed
from nestfinder.output.tables import csv_bytes
from nestfinder.schema import Floats, Ints
from nestfinder.spatial.binning import representatives
from nestfinder.survey import Survey

#: Fewer processes are used where together they would hold more points than this.
MOST_POINTS_AT_ONCE = 8_000_000
#: A small map shows at most this many sightings.
MOST_DOTS = 1000


@dataclass(frozen=True, repr=False)
class Comparison(Findings):
    """The methods' scores in `table`, the choice of k in `choice`, shared sites in `agreement`."""

    inputs: list[Path]

    def save(self, folder: str | Path) -> list[Path]:
        """Write comparison.html and comparison.csv."""
        files = {
            "comparison.html": comparison_html(self).encode(),
            "comparison.csv": csv_bytes(self.table.round(6)),
        }
        return publish(folder, files, inputs=self.inputs)

    def __repr__(self) -> str:
        return comparison_text(self)

    def _repr_html_(self) -> str:
        return framed(comparison_html(self), "Methods compared")


@takes(CompareOptions)
def compare(source: Any, **options: Any) -> Comparison:
    """Run every method, or those in `methods`, on the same records and budget, and score them."""
    chosen = CompareOptions.of(options)
    names = list(dict.fromkeys(name.strip().lower() for name in chosen.methods))
    names = names or ["forage", *METHODS]
    families = {
        n: "forager" if n == "forage" else clustering.methods.method_named(n).family for n in names
    }
    survey = Survey.of(source, chosen, keep=(chosen.labels,) if chosen.labels else ())
    if not len(survey.clustered):
        raise InputError("There is nothing to cluster. Give a file of sightings or nests as well.")
    reference = _reference(survey, chosen.labels) if chosen.labels else None
    later = _later(source, survey, chosen)

    done = list(progress.track(_run(survey, chosen, names), "Comparing methods", len(names) + 1))
    (choice,) = (one for one in done if isinstance(one, Choice))
    trials = {one.method: one for one in done if isinstance(one, Trial)}
    rows, sites, labels = [], {}, {}
    for name in progress.track(names, "Ranking their sites", len(names)):
        trial = trials[name]
        rows.append({"method": name, "family": families[name], **trial.scores, "note": trial.note})
        if trial.labels is None:
            continue
        labels[name] = trial.labels
        sites[name] = _sites(survey, chosen, name, trial.labels)
        if reference is not None:
            rows[-1] |= indices.external(reference[1], trial.labels[reference[0]])
        if len(later):
            rows[-1]["nests_found"] = finds(sites[name], later, chosen.radius_m).sum()

    within_m = max(chosen.radius_m, FLIGHT_RANGES * survey.range_m)
    agreed_xy, agreement = _agreement(survey, chosen, sites, within_m)
    summary = {
        "rows_read": len(survey.records),
        "rows_used": int(survey.records["used"].sum()),
        "excluded": survey.intake.excluded,
        "clustered": len(survey.clustered),
        "species": survey.intake.species,
        "range_m": survey.range_m,
        "later_nests": len(later),
        "agreement_m": within_m,
        "notes": reading.notes(survey.intake.notes),
    }
    return Comparison(
        options=chosen,
        table=_table(rows),
        choice=choice,
        agreement=agreement,
        summary=summary,
        scene=_scene(survey, chosen, labels, sites, agreed_xy),
        inputs=survey.inputs,
    )


def _later(source: Any, survey: Survey, options: CompareOptions) -> Floats:
    """The nests to score the sites on, if there are any."""
    if options.as_of:
        return later_nests(source, survey, options.until)
    if options.until:
        raise OptionError("--until needs the day of the plan. Give --as-of YYYY-MM-DD as well.")
    return np.empty((0, 2))


def _run(survey: Survey, options: CompareOptions, names: list[str]) -> Iterator[Trial | Choice]:
    """Try the clusterers and choose k in other processes, and meanwhile try the model here."""
    xy, range_m, seed = survey.xy[survey.clustered], survey.range_m, options.seed
    tuning = ClusterOptions(**_shared(options, ClusterOptions))
    jobs = [delayed(choose_k)(xy, budget=options.k, range_m=range_m, seed=seed)]
    jobs += [delayed(try_clusterer)(n, xy, tuning, range_m, seed) for n in names if n != "forage"]
    processes = options.jobs or min(cpu_count(), max(1, MOST_POINTS_AT_ONCE // len(xy)))
    running = Parallel(min(processes, len(jobs)), return_as="generator_unordered")(jobs)
    if "forage" in names:
        yield _try_forage(survey, options)
    yield from running


def _try_forage(survey: Survey, options: CompareOptions) -> Trial:
    """The model has sites, not clusters, so each site is given the records within its flight."""

    def label(rows: Ints) -> Ints:
        part = survey.without(np.delete(survey.clustered, rows))
        kept = survey.clustered[rows]
        sites = KDTree(_forage_sites(part, options))
        flight_m = FLIGHT_RANGES * survey.range_m
        away_m, site = sites.query(part.xy[kept], distance_upper_bound=flight_m)
        return clustering.by_size(np.where(np.isfinite(away_m), site, NOISE))

    flags = list(clustering.methods.unfollowed(None, options).values())
    return attempt("forage", label, survey.xy[survey.clustered], options.seed, flags)


def _forage_sites(survey: Survey, options: CompareOptions) -> Floats:
    plain: dict[str, Any] = dict.fromkeys(clustering.methods.TUNING)
    return survey.pick(MethodOptions(**_shared(options, SiteOptions) | plain), options.k).xy


def _sites(survey: Survey, options: CompareOptions, method: str, labels: Ints) -> Floats:
    """The sites that `report` would give with this method."""
    if method == "forage":
        return _forage_sites(survey, options)
    return survey.pick_clusters(labels, options, options.k).xy


def _shared(options: CompareOptions, group: type[ClusterOptions]) -> dict[str, Any]:
    return {spec.name: getattr(options, spec.name) for spec in fields(group)}


def _reference(survey: Survey, column: str) -> tuple[Ints, Ints]:
    """Which of the clustered records have a reference label, and those labels as numbers."""
    texts = survey.intake.shown[column].iloc[survey.clustered].str.strip().fillna("")
    rows = np.flatnonzero(texts != "")
    if len(rows) < 2:
        raise InputError(
            f"The column {column!r} labels {len(rows)} of the records that are clustered. "
            "Give --labels a column that names the colony of two or more."
        )
    texts = texts.iloc[rows]
    return rows, np.where(texts.isin(["-1", "-1.0"]), NOISE, texts.factorize()[0])


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    always = list(SCORES)[: list(SCORES).index("seconds") + 1]
    scores = [name for name in SCORES if name in always or name in table]
    table = table.reindex(columns=["method", "family", *scores, "note"])
    return table.astype({name: "Int64" for name in ("clusters", "nests_found") if name in table})


def _agreement(
    survey: Survey, options: CompareOptions, sites: dict[str, Floats], within_m: float
) -> tuple[Floats, pd.DataFrame]:
    """Those with a majority go first, by their worth: methods also agree on any lone stray."""
    xy, backers = agreed_places(sites, within_m, options.k)
    latitude, longitude = survey.projection.to_degrees(xy)
    ground, votes = survey.ground(options), np.array([len(names) for names in backers], dtype=int)
    places = pd.DataFrame({"latitude": latitude, "longitude": longitude}).assign(
        expected_nests=np.array([ground.adds(place).sum() for place in xy], dtype=float),
        votes=votes,
        majority=votes > len(sites) / 2,
        methods=[", ".join(names) for names in backers],
    )
    order = np.lexsort((-places["expected_nests"], -np.where(places["majority"], np.inf, votes)))
    return xy[order], places.iloc[order].reset_index(drop=True)


def _scene(
    survey: Survey,
    options: CompareOptions,
    labels: dict[str, Ints],
    sites: dict[str, Floats],
    agreed_xy: Floats,
) -> Scene:
    xy = survey.xy[survey.clustered]
    zone = survey.projection.zone_of(xy)
    rows = np.flatnonzero(zone == np.bincount(zone).argmax())
    settings = Settings(k=options.k, range_m=survey.range_m, metric=options.metric)
    trees = {}
    for name in labels:
        if name in hierarchy.LINKAGES and np.ptp(xy[rows], axis=0).any():
            method = METHODS[name]
            own = settings if "metric" in method.follows else replace(settings, metric="euclidean")
            some = representatives(xy[rows], method.most_points, options.seed)
            trees[name] = hierarchy.tree(name, some, own), len(np.unique(labels[name][rows]))
    rows = representatives(rows, MOST_DOTS, options.seed)
    return Scene(
        xy[rows], {name: own[rows] for name, own in labels.items()}, sites, agreed_xy, trees
    )
