"""The methods' scores, the places that they share, and the choice of k."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed

from nestfinder import progress
from nestfinder.analysis import picking
from nestfinder.analysis.backtest import later_nests
from nestfinder.analysis.compare.agreement import agreed_places
from nestfinder.analysis.compare.trials import Trial, try_clusterer, try_sites
from nestfinder.analysis.fit import fit
from nestfinder.analysis.inputs import Area, input_paths, read_area, usable
from nestfinder.analysis.observations import Observations, observe
from nestfinder.analysis.picking import method_named, pick
from nestfinder.clustering import METHODS, NOISE, hierarchy, indices
from nestfinder.clustering.choice import Choice, choose_k
from nestfinder.clustering.methods import unfollowed
from nestfinder.clustering.settings import FLIGHT_RANGES, Settings
from nestfinder.errors import InputError, OptionError
from nestfinder.model.intensity import Intensity
from nestfinder.options import CompareOptions, MethodOptions, SiteOptions
from nestfinder.planning.sites import circle, finds
from nestfinder.schema import Floats, Ints, Note
from nestfinder.spatial.binning import representatives
from nestfinder.spatial.projection import Projection

#: Fewer processes are used where together they would hold more points than this.
MOST_POINTS_AT_ONCE = 8_000_000
#: A small map shows at most this many sightings.
MOST_DOTS = 1000
#: A place with fewer expected nests than this is not worth a search, whoever agrees on it.
LEAST_NESTS = 0.02


@dataclass(frozen=True)
class Scene:
    """What the figures show, in metres: the zone of the plane that holds most sightings."""

    #: The sightings, or some of them.
    xy: Floats
    #: By method: the labels of `xy`, and the sites within the budget.
    labels: dict[str, Ints]
    sites: dict[str, Floats]
    #: The rows of `Findings.agreement`.
    agreed_xy: Floats
    #: By linkage: the dendrogram, and the number of clusters that it is cut into.
    trees: dict[str, tuple[Floats, int]]
    projection: Projection


@dataclass(frozen=True, repr=False)
class Findings:
    """A comparison as plain data."""

    options: CompareOptions
    #: A row for each method: method, family, the scores that apply.
    table: pd.DataFrame
    #: The choice of k: curve, knee, best_silhouette, colonies.
    choice: Choice
    #: Shared places, best first: latitude, longitude, expected_nests, votes, majority, methods.
    agreement: pd.DataFrame
    #: rows_read, rows_used, excluded, inputs, clustered, species, range_m, later_nests,
    #: agreement_m, notes.
    summary: dict[str, Any]
    scene: Scene
    #: By method: why it did not run, or the options that it ran without.
    notes: dict[str, Note]
    inputs: list[Path]
    #: The rows that were not used: file, row, id, reason.
    excluded: pd.DataFrame

    @property
    def ranked(self) -> pd.DataFrame:
        """The methods that ran, best first: by later nests found, and then by expected nests."""
        keys = [name for name in ("nests_found", "expected_nests") if name in self.table]
        ran = self.table[self.table["method"].isin(self.scene.sites)]
        return ran.sort_values(keys, ascending=False, kind="stable", key=lambda it: it.round(2))

    @property
    def best(self) -> str | None:
        """The best method that gave any site."""
        return next(
            (name for name in self.ranked["method"][:1] if len(self.scene.sites[name])), None
        )

    @property
    def k(self) -> int:
        """The budget to use: a site for each colony if they can be told apart, or else as given."""
        return self.choice.colonies or self.options.k

    @property
    def worthwhile(self) -> pd.DataFrame:
        """The shared places that are worth a search."""
        return self.agreement[self.agreement["expected_nests"] >= LEAST_NESTS]


def compare(source: Any, chosen: CompareOptions) -> Findings:
    """Run every method, or those in `methods`, on the same records and budget, and score them."""
    names = [name.strip().lower() for name in chosen.methods] or picking.METHODS
    plans = {name: _plan(chosen, name) for name in names}
    if chosen.until and not chosen.as_of:
        raise OptionError("--until needs the day of the plan. Give --as-of YYYY-MM-DD as well.")
    intake = usable(source, chosen, keep=(chosen.labels,) if chosen.labels else ())
    seen = observe(intake.records, chosen.as_of)
    if not len(seen.clustered):
        raise InputError("There is nothing to cluster. Give a file of sightings or nests as well.")
    reference = (
        _reference(intake.shown[chosen.labels].iloc[seen.clustered]) if chosen.labels else None
    )
    fitted, area = fit(seen, intake.species, chosen), read_area(chosen.area, seen.projection)
    later = later_nests(source, chosen, chosen.until, area) if chosen.as_of else np.empty((0, 2))

    running = _run(seen, intake.species, fitted.range_m, area, plans, chosen)
    done = list(progress.track(running, "Comparing methods", len(plans) + 1))
    (choice,) = (one for one in done if isinstance(one, Choice))
    trials = {one.method: one for one in done if isinstance(one, Trial)}
    rows, sites, labels, notes = [], {}, {}, {}
    for name in progress.track(plans, "Ranking their sites", len(plans)):
        trial, method = trials[name], method_named(name)
        rows.append({"method": name, "family": method.family, **trial.scores})
        if flags := list(unfollowed(method.follows, chosen).values()):
            notes[name] = Note("ran_without", flags=", ".join(flags))
        if isinstance(trial.labels, Note):
            notes[name] = trial.labels
            continue
        labels[name] = trial.labels
        picks = pick(seen, fitted, area, plans[name], trial.labels)
        sites[name] = picks.xy[: chosen.k]
        rows[-1]["expected_nests"] = picks.adds[: chosen.k].sum()
        if reference is not None:
            rows[-1] |= indices.external(reference[1], trial.labels[reference[0]])
        if len(later):
            rows[-1]["nests_found"] = finds(sites[name], later, chosen.radius_m).sum()

    within_m = max(chosen.radius_m, FLIGHT_RANGES * fitted.range_m)
    agreed_xy, agreement = _agreement(
        seen.projection, fitted.model.intensity, chosen, sites, within_m
    )
    summary = {
        "rows_read": len(seen.records),
        "rows_used": int(seen.records["used"].sum()),
        "excluded": intake.excluded,
        "inputs": intake.inputs,
        "clustered": len(seen.clustered),
        "species": intake.species,
        "range_m": fitted.range_m,
        "later_nests": len(later),
        "agreement_m": within_m,
        "notes": intake.notes,
    }
    return Findings(
        options=chosen,
        table=_table(rows),
        choice=choice,
        agreement=agreement,
        summary=summary,
        scene=_scene(seen, fitted.range_m, chosen, labels, sites, agreed_xy),
        inputs=input_paths(intake, chosen),
        notes=notes,
        excluded=intake.records.loc[~intake.records["used"], ["file", "row", "id", "reason"]],
    )


def _run(
    seen: Observations,
    species: str | None,
    range_m: float,
    area: Area,
    plans: dict[str, MethodOptions],
    options: CompareOptions,
) -> Iterator[Trial | Choice]:
    """Try the clusterers and choose k in other processes, and meanwhile try the others here."""
    xy = seen.xy[seen.clustered]
    jobs = [delayed(choose_k)(xy, budget=options.k, range_m=range_m, seed=options.seed)]
    jobs += [delayed(try_clusterer)(xy, plans[n], range_m) for n in plans if n in METHODS]
    processes = options.jobs or min(cpu_count(), max(1, MOST_POINTS_AT_ONCE // len(xy)))
    running = Parallel(min(processes, len(jobs)), return_as="generator_unordered")(jobs)
    yield from (
        try_sites(seen, species, range_m, area, plans[n]) for n in plans if n not in METHODS
    )
    yield from running


def _plan(options: CompareOptions, method: str) -> MethodOptions:
    """The options that `report` would take for a method: those that it can follow."""
    given = {spec.name: getattr(options, spec.name) for spec in fields(SiteOptions)}
    plain: dict[str, Any] = dict.fromkeys(unfollowed(method_named(method).follows, options))
    return MethodOptions(**given | plain, method=method)


def _reference(texts: pd.Series) -> tuple[Ints, Ints]:
    """Which of the clustered records have a reference label, and those labels as numbers."""
    texts = texts.str.strip().fillna("")
    rows = np.flatnonzero(texts != "")
    if len(rows) < 2:
        raise InputError(
            f"The column {texts.name!r} labels {len(rows)} of the records that are clustered. "
            "Give --labels a column that names the colony of two or more."
        )
    texts = texts.iloc[rows]
    return rows, np.where(texts.isin(["-1", "-1.0"]), NOISE, texts.factorize()[0])


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    always = ["method", "family", "clusters", "noise", *indices.INTERNAL, "stability", "seconds"]
    table = table.reindex(columns=list(dict.fromkeys([*always, "expected_nests", *table])))
    return table.astype({name: "Int64" for name in ("clusters", "nests_found") if name in table})


def _agreement(
    projection: Projection,
    intensity: Intensity,
    options: CompareOptions,
    sites: dict[str, Floats],
    within_m: float,
) -> tuple[Floats, pd.DataFrame]:
    """Those with a majority go first, by their worth: methods also agree on any lone stray."""
    xy, backers = agreed_places(sites, within_m, options.k)
    latitude, longitude = projection.to_degrees(xy)
    votes = np.array([len(names) for names in backers], dtype=int)
    places = pd.DataFrame({"latitude": latitude, "longitude": longitude}).assign(
        expected_nests=np.array(
            [circle(intensity, at, options.radius_m).nests for at in xy], dtype=float
        ),
        votes=votes,
        majority=votes > len(sites) / 2,
        methods=[", ".join(names) for names in backers],
    )
    order = np.lexsort((-places["expected_nests"], -np.where(places["majority"], np.inf, votes)))
    return xy[order], places.iloc[order].reset_index(drop=True)


def _scene(
    seen: Observations,
    range_m: float,
    options: CompareOptions,
    labels: dict[str, Ints],
    sites: dict[str, Floats],
    agreed_xy: Floats,
) -> Scene:
    xy = seen.xy[seen.clustered]
    zone = seen.projection.zone_of(xy)
    rows = np.flatnonzero(zone == np.bincount(zone).argmax())
    settings = Settings(k=options.k, range_m=range_m, metric=options.metric)
    trees = {}
    for name in labels:
        if name in hierarchy.LINKAGES and np.ptp(xy[rows], axis=0).any():
            method = METHODS[name]
            own = settings if "metric" in method.follows else replace(settings, metric="euclidean")
            some = representatives(xy[rows], method.most_points, options.seed)
            trees[name] = hierarchy.tree(name, some, own), len(np.unique(labels[name][rows]))
    rows = representatives(rows, MOST_DOTS, options.seed)
    return Scene(
        xy[rows],
        {name: own[rows] for name, own in labels.items()},
        sites,
        agreed_xy,
        trees,
        seen.projection,
    )
