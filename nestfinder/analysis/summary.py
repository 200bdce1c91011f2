"""A plan's summary: what went in, what came out, and what its reader should know."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from nestfinder import __version__, seasons
from nestfinder.analysis.crews import Rounds
from nestfinder.analysis.fit import Fit, given_range_m
from nestfinder.analysis.observations import Observations
from nestfinder.analysis.picking import Picks, method_named
from nestfinder.options import PlanOptions
from nestfinder.planning.sites import interval
from nestfinder.reading import Intake
from nestfinder.reading.earlier import Snapshot
from nestfinder.schema import Kind, Note
from nestfinder.spatial import binning
from nestfinder.species import preset


def summarise(
    intake: Intake,
    seen: Observations,
    fit: Fit,
    options: PlanOptions,
    picks: Picks,
    candidates: pd.DataFrame,
    nests: pd.DataFrame,
) -> dict[str, Any]:
    """JSON values and notes. Nothing depends on the machine or the time of day."""
    records, sites = seen.records, candidates.iloc[: options.k]
    latitude = records["latitude"][seen.positive].iloc[0]
    season = int(seasons.season(seen.date, latitude)) if seen.date else None
    flight = seasons.queens_fly(season, latitude < 0) if season else None
    low, high = interval(picks.sites[: options.k], fit.model.intensity.sd)
    left, left_low, left_high = fit.model.nests_left()
    return {
        "version": __version__,
        "rows_read": len(records),
        "rows_used": int(records["used"].sum()),
        "excluded": intake.excluded,
        "inputs": intake.inputs,
        "settings": _settings(options),
        "date": _plain(seen.date),
        "season": season,
        "queens_fly": _plain(flight),
        "days_until_queens_fly": (flight - seen.date).days if flight and seen.date else None,
        "species": intake.species,
        "range_m": round(fit.model.foraging_m),
        "range_source": _range_source(intake.species, options),
        "sites": len(sites),
        "weak": bool((sites["evidence"] == "weak").all()),
        "expected_nests": round(float(sites["expected_nests"].sum()), 3),
        "expected_nests_low": low,
        "expected_nests_high": high,
        "nests_left": round(left, 1),
        "nests_left_low": left_low,
        "nests_left_high": left_high,
        "learnt_from_nests": len(fit.model.weights.nests),
        "covariates": {
            path.name: round(float(share), 2)
            for path, share in zip(options.covariates, fit.model.covariate_shares, strict=True)
        },
        "expected_by_budget": candidates["expected_total"].round(3).tolist(),
        "found_to_destroy": nests[["latitude", "longitude", "site_id"]].to_dict("records"),
        "notes": list(_notes(seen, fit, intake.species, options, len(sites))),
        "reading_notes": intake.notes,
    }


def week_summary(
    rounds: Rounds | None, changes: pd.DataFrame, before: Snapshot | None
) -> dict[str, Any]:
    """The summary's entries on what changed and on the crews' days."""
    counts = changes["change"].value_counts(sort=False).to_dict()
    work = None
    if rounds is not None:
        work = {
            "crew_days": len(rounds.jobs.drop_duplicates(["crew", "day"])),
            "nests": int((rounds.jobs["job"] == "destroy").sum()),
            "searches": int((rounds.jobs["job"] == "search").sum()),
            "expected_nests": round(float(rounds.jobs["expected_nests"].sum()), 3),
            "did_not_fit": rounds.left_out,
            "one_more_day": rounds.one_more_day,
        }
    return {
        "compared_with": before and {"date": _plain(before.date)},
        "changes": counts,
        "rounds": work,
    }


def _notes(
    seen: Observations, fit: Fit, species: str | None, options: PlanOptions, sites: int
) -> Iterator[Note]:
    if not (seen.positive & seen.current & ~seen.used(Kind.NEST)).any():
        yield Note("no_forager")
    if sites < options.k:
        yield Note("few_sites", n=sites, k=options.k, why=_why_few(seen, fit, options, sites))
    if rough := int((seen.positive & ~seen.current).sum()):
        yield Note("other_seasons", n=rough)
    latitude = seen.records["latitude"][seen.positive].iloc[0]
    if seasons.season_month(seen.date, latitude) % 12 >= seasons.WINTER_MONTH:
        yield Note("winter")
    last_nest = seasons.known(seen.records)[seen.used(Kind.NEST)].max()
    if seen.date and last_nest - pd.Timedelta(days=31) > pd.Timestamp(seen.date):
        yield Note("later_nests", day=last_nest.date())
    if not given_range_m(species, options):
        yield Note("range_learnt", why=_range_source(species, options), m=round(fit.range_m))
    if fit.model.snapshot.resolved < 0.5:
        yield Note("dense")


def _why_few(seen: Observations, fit: Fit, options: PlanOptions, sites: int) -> Note:
    clusters, places = method_named(options.method).cluster, fit.model.snapshot.places
    if clusters:
        places = len(binning.places(seen.xy[seen.clustered]))
    if sites >= places:
        return Note("few_places", n=places)
    limits = {"--area": options.area is not None, "--min-separation": options.min_separation_m}
    code = "no_ground" if not clusters else "no_more_clusters" if sites else "no_cluster"
    return Note(code, method=options.method, limits=[flag for flag in limits if limits[flag]])


def _range_source(species: str | None, options: PlanOptions) -> Note:
    if options.range_m:
        return Note("range_given")
    if (hornet := preset(species)) and hornet.range_m:
        return Note("range_of_species", m=round(hornet.range_m), source=hornet.source)
    return Note("range_unknown" if species else "species_unknown")


def _settings(options: PlanOptions) -> dict[str, Any]:
    """Every option, with files named without their folders."""
    return {spec.name: _plain(getattr(options, spec.name)) for spec in fields(options)}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(one) for one in value]
    if isinstance(value, Path):
        return value.name
    if isinstance(value, date):
        return value.isoformat()
    return value if isinstance(value, str | int | float | None) else type(value).__name__
