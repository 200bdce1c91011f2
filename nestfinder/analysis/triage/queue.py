"""The open reports in order of urgency."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from nestfinder import progress, seasons
from nestfinder.analysis.fit import GUESSED_RANGE_M, fit, given_range_m
from nestfinder.analysis.inputs import input_paths
from nestfinder.analysis.observations import observe
from nestfinder.analysis.triage import urgency
from nestfinder.analysis.triage.photos import Photos, look_at
from nestfinder.analysis.triage.probability import judgement, open_reports
from nestfinder.options import TriageOptions
from nestfinder.reading import load
from nestfinder.schema import Note, Reason

#: However clear a photo is, it may be of another day or from the web. It moves the odds by less.
MOST_PHOTO_FACTOR = 50
_FROM_RECORDS = ["file", "row", "date", "reported", "latitude", "longitude"]


@dataclass(frozen=True, repr=False)
class Ranking:
    """The open reports in order, and what the order rests on."""

    options: TriageOptions
    #: Most urgent first, indexed by each report's place in the records.
    reports: pd.DataFrame
    #: The codes of `urgency.whereabouts` and `urgency.grounds`, in the same order.
    grounds: pd.DataFrame
    #: The rows that are not in the queue: file, row, id, reason.
    excluded: pd.DataFrame
    #: The confirmed records: latitude, longitude.
    confirmed: pd.DataFrame
    photos: Photos | None
    species: str | None
    #: What a reader should know before trusting the order.
    cautions: list[Note]
    reading_notes: list[Note]
    inputs: list[Path]


def rank_reports(source: Any, options: TriageOptions) -> Ranking:
    """Read the sources, and order their open reports by probability times news."""
    progress.announce("Reading")
    intake = load(source, options)
    records, species = intake.records, intake.species
    if not records["reason"].isin([Reason.UNVERIFIED, Reason.REJECTED]).any():
        intake.require_used()
    seen, waiting = observe(records, options.as_of), open_reports(records)
    photos = look_at(seen, species, options)
    fitted = fit(seen, species, options) if seen.positive.any() and waiting.any() else None
    range_m = fitted.range_m if fitted else given_range_m(species, options) or GUESSED_RANGE_M
    progress.announce("Judging the reports")
    judged, reports = judgement(seen, fitted, species, range_m), records[waiting]

    probability, scores = judged.probability, np.full(len(reports), np.nan)
    if photos:
        evidence = photos.best["evidence"].reindex(reports.index).to_numpy(dtype=float)
        most = np.log(MOST_PHOTO_FACTOR)
        moved = expit(logit(probability) + most * np.tanh(evidence / most))
        probability, scores = np.where(np.isnan(evidence), probability, moved), expit(evidence)
    age = urgency.seasons_old(reports, options.as_of, seen.date)
    spring = seasons.in_spring(seasons.seen(records), records["latitude"])
    priority = probability * urgency.news(judged, age, spring[waiting])
    grounds = urgency.whereabouts(seen, waiting, spring, range_m)
    grounds |= urgency.grounds(judged, age, spring[waiting], scores)

    table = reports[["id"]].assign(probability=probability, priority=priority)
    if photos:
        table["photo_score"] = scores
    table = table.join(reports[_FROM_RECORDS].astype({"file": "str"}))
    table = table.sort_values("priority", ascending=False, kind="stable")
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    shown = intake.shown.rename(
        columns={name: f"{name} (shown)" for name in [*table, "reason", "place"]}
    )
    reason = records["reason"][~waiting].cat.add_categories("confirmed").fillna("confirmed")
    lacks = {"none_confirmed": seen.positive, "none_rejected": records["reason"] == Reason.REJECTED}
    cautions = [Note(code) for code, rows in lacks.items() if len(table) and not rows.any()]
    return Ranking(
        options,
        reports=table.join(shown),
        grounds=pd.DataFrame(grounds, reports.index).loc[table.index],
        excluded=records.loc[~waiting, ["file", "row", "id"]].assign(
            reason=reason.cat.remove_unused_categories()
        ),
        confirmed=records.loc[seen.positive, ["latitude", "longitude"]],
        photos=photos,
        species=species,
        cautions=cautions + (photos.notes if photos else []),
        reading_notes=intake.notes,
        inputs=input_paths(intake, options) + (photos.tables if photos else []),
    )
