"""A plan's summary: what went in, what came out, and what its reader should know."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from nestfinder import __version__
from nestfinder.options import PlanOptions
from nestfinder.output.messages import reading
from nestfinder.schema import Kind
from nestfinder.seasons import season, season_month
from nestfinder.survey import Survey

#: From this month of a season on, its colonies are dead or dying.
WINTER_MONTH = 9


def summarise(survey: Survey, options: PlanOptions, candidates: pd.DataFrame) -> dict[str, Any]:
    """Plain JSON values only, and nothing of this machine or of the time of day."""
    records, sites = survey.records, candidates.iloc[: options.k]
    latitude = records["latitude"][survey.positive].iloc[0]
    standing = records[survey.used(Kind.NEST) & records["standing"] & (survey.seasons_ago <= 0)]
    return {
        "version": __version__,
        "rows_read": len(records),
        "rows_used": int(records["used"].sum()),
        "excluded": survey.intake.excluded,
        "inputs": survey.intake.inputs,
        "settings": _settings(options),
        "date": _plain(survey.date),
        "season": int(season(survey.date, latitude)) if survey.date else None,
        "species": survey.intake.species,
        "range_m": round(survey.model.foraging.range_m),
        "range_source": _range_source(survey),
        "sites": len(sites),
        "weak": bool((sites["evidence"] == "weak").all()),
        "expected_nests": round(float(sites["expected_nests"].sum()), 3),
        "expected_by_budget": candidates["expected_total"].round(3).tolist(),
        "found_to_destroy": standing[["latitude", "longitude"]].to_dict("records"),
        "notes": [
            *_notes(survey, options, len(sites), latitude),
            *reading.notes(survey.intake.notes),
        ],
    }


def describe(summary: dict[str, Any], sites: pd.DataFrame) -> str:
    """A plan as text, for a terminal."""
    excluded = ", ".join(f"{n:,} {reason}" for reason, n in summary["excluded"].items())
    columns = ["rank", "site_id", "latitude", "longitude", "chance", "expected_nests", "evidence"]
    formats = {
        "latitude": "{:.5f}",
        "longitude": "{:.5f}",
        "chance": "{:.0%}",
        "expected_nests": "{:.2f}",
    }
    table = sites[
        columns + [c for c in ("sightings", "flights", "traps") if sites[c].any()]
    ].to_string(index=False, formatters={name: form.format for name, form in formats.items()})
    when = f"as of {summary['date']}" if summary["date"] else "undated"
    lines = [
        f"Read {summary['rows_read']:,} rows and used {summary['rows_used']:,}"
        + (f" (excluded: {excluded})." if excluded else "."),
        f"{summary['species'] or 'Species not stated'}, {when}. "
        f"Expected nests in the circles: {summary['expected_nests']:.2f}.",
        *(["", table, ""] if len(sites) else []),
        *(
            f"Found, to destroy: {n['latitude']:.5f}, {n['longitude']:.5f}"
            for n in summary["found_to_destroy"][:20]
        ),
        *summary["notes"],
    ]
    return "\n".join(lines).rstrip()


def _notes(survey: Survey, options: PlanOptions, sites: int, latitude: float) -> Iterator[str]:
    model = survey.model
    if not (survey.positive & survey.current & ~survey.used(Kind.NEST)).any():
        yield (
            "This plan is weak: no forager has been recorded this season. It rests on known "
            "nests, spring queens or earlier seasons, which say only roughly where nests are."
        )
    if sites < options.k:
        number = "is 1 site" if sites == 1 else f"are {sites} sites"
        yield f"There {number}, not {options.k}: {_why_few(survey, options, sites)}."
    if rough := int((survey.positive & ~survey.current).sum()):
        yield (
            f"{rough:,} of the records used are from spring or from another season. They mark "
            "likely ground only, because queens move and colonies die in winter."
        )
    if survey.date and season_month(survey.date, latitude) % 12 >= WINTER_MONTH:
        yield (
            "The plan's date is in winter, when these colonies are dead. For the coming season, "
            "give --as-of a day in it."
        )
    if not survey.options.range_m and not (survey.hornet and survey.hornet.range_m):
        yield f"{_range_source(survey)[:-1]}: {model.foraging.range_m:,.0f} m."
    if model.resolved < 0.5:
        yield (
            "Most records lie where nests are too many to tell apart, so a site there marks rich "
            "ground and not one nest."
        )


def _why_few(survey: Survey, options: PlanOptions, sites: int) -> str:
    places = survey.model.places
    if options.method != "forage":
        positions = survey.records[["latitude", "longitude"]].iloc[survey.clustered]
        places = len(positions.drop_duplicates())
    if sites >= places:
        return f"the records come from only {places} distinct place{'' if places == 1 else 's'}"
    limits = ["--area"] * (options.area is not None) + ["--min-separation"] * bool(
        options.min_separation_m
    )
    within = f" within the limits of {' and '.join(limits)}" if limits else ""
    if options.method == "forage":
        return f"no other ground is worth a search{within}"
    found = "no more clusters" if sites else "no cluster"
    return f"{options.method} found {found}{within}. Try --method forage, or a longer --range"


def _range_source(survey: Survey) -> str:
    hornet = survey.hornet
    if survey.options.range_m:
        return "Set by --range."
    if hornet and hornet.range_m:
        return f"The species' {hornet.range_m:,.0f} m, adjusted to these records. {hornet.source}"
    unknown = (
        "No range is known for this species" if survey.intake.species else "No species is stated"
    )
    return f"{unknown}, so the range was learnt from the data."


def _settings(options: PlanOptions) -> dict[str, Any]:
    """Every option, with files named without their folders."""
    settings = {spec.name: getattr(options, spec.name) for spec in fields(options)}
    for name in ("area", "basemap"):
        if isinstance(settings[name], str | Path):
            settings[name] = Path(settings[name]).name
    return {name: _plain(value) for name, value in settings.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(one) for one in value]
    if isinstance(value, date):
        return value.isoformat()
    return value if isinstance(value, str | int | float | None) else type(value).__name__
