"""Which unverified reports an expert should check first. No report is confirmed or rejected."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from nestfinder import likelihood, progress
from nestfinder.options import TriageOptions, takes
from nestfinder.output.messages import reading
from nestfinder.output.page import counted, percent
from nestfinder.reading import load
from nestfinder.schema import Reason
from nestfinder.survey import Survey
from nestfinder.triaging import urgency
from nestfinder.triaging.photos import Photos, look_at
from nestfinder.triaging.pictures import thumbnail

#: However clear a photo is, it may be of another day or from the web. It moves the odds by less.
MOST_PHOTO_FACTOR = 50
PRINTED_ROWS = 10
_FROM_RECORDS = ["file", "row", "date", "reported", "latitude", "longitude"]


@dataclass(frozen=True)
class Queue:
    """The open reports in order, and what the order rests on."""

    #: Indexed by each report's place in the survey's records.
    ranked: pd.DataFrame
    survey: Survey
    options: TriageOptions
    photos: Photos | None

    @property
    def table(self) -> pd.DataFrame:
        """One row for each open report, most urgent first."""
        return self.ranked.reset_index(drop=True)

    @property
    def cautions(self) -> list[str]:
        """What a reader should know before trusting the order."""
        cautions = []
        if len(self.ranked) and not self.survey.positive.any():
            cautions.append("Nothing is confirmed yet, so no place is known to be likelier.")
        if len(self.ranked) and not (self.survey.records["reason"] == Reason.REJECTED).any():
            cautions.append(
                "No report has been rejected, so the probabilities are only good for ordering. "
                "Include the rejected reports, and the base rate is learnt from them."
            )
        return cautions + ([self.photos.note] if self.photos else [])

    def __str__(self) -> str:
        counts = [f"{count:,} {why}" for why, count in self._left_out().value_counts().items()]
        read = f"Read {counted(len(self.survey.records), 'row')}: "
        lines = [read + ", ".join([f"{len(self.ranked):,} open", *counts]) + "."]
        if self.ranked.empty:
            lines.append("No report is waiting for a verdict.")
        for report in self.ranked.head(PRINTED_ROWS).itertuples():
            name = f"{report.file} row {report.row}" if pd.isna(report.id) else report.id
            name = "".join(filter(str.isprintable, name))
            lines.append(f"{report.rank:>3}. {percent(report.probability):>4}  {name}")
            lines.append(f"{'':11}{report.reason}")
        return "\n".join([*lines, *reading.notes(self.survey.intake.notes), *self.cautions])

    def save(self, folder: str | Path) -> list[Path]:
        """Write the queue, its page and the lists of what is not in it. Return their paths."""
        from nestfinder.output.queue import LISTED, save_queue

        progress.announce("Writing")
        photos, pictures = self.photos, {}
        if photos and self.options.thumbnails:
            listed = photos.best.reindex(self.ranked.index[:LISTED]).dropna()
            pictures = {row: thumbnail(path) for row, path in listed["path"].items()}
        records, left_out = self.survey.records, self._left_out()
        return save_queue(
            Path(folder),
            self.ranked,
            excluded=records.loc[left_out.index, ["file", "row", "id"]].assign(reason=left_out),
            confirmed=records.loc[self.survey.positive, ["latitude", "longitude"]],
            photo_problems=photos.problems if photos else None,
            thumbnails=pictures,
            species=self.survey.intake.species,
            cautions=self.cautions,
            notes=reading.notes(self.survey.intake.notes),
            options=self.options,
            inputs=[*self.survey.inputs, *(photos.tables if photos else [])],
        )

    def _left_out(self) -> pd.Series:
        """Why each row that is not in the queue is not."""
        reason = self.survey.records["reason"].cat.add_categories("confirmed").fillna("confirmed")
        return reason[reason != Reason.UNVERIFIED].cat.remove_unused_categories()


@takes(TriageOptions)
def triage(source: Any, **options: Any) -> pd.DataFrame:
    """The open reports, most urgent first, each with its probability and the reason in words."""
    return triage_queue(source, **options).table


@takes(TriageOptions)
def triage_queue(source: Any, **keywords: Any) -> Queue:
    """The same as `triage`, as a queue that can also describe and save itself."""
    options = TriageOptions.of(keywords)
    progress.announce("Reading")
    survey = Survey(load(source, options), options)
    if not survey.records["reason"].isin([Reason.UNVERIFIED, Reason.REJECTED]).any():
        survey.intake.require_used()
    photos = look_at(survey, options)
    progress.announce("Judging the reports")
    judgement = likelihood.judgement(survey)
    reports = survey.records[likelihood.open_reports(survey)]

    probability, scores = judgement.probability, np.full(len(reports), np.nan)
    if photos:
        evidence = photos.best["evidence"].reindex(reports.index).to_numpy(dtype=float)
        most = np.log(MOST_PHOTO_FACTOR)
        moved = expit(logit(probability) + most * np.tanh(evidence / most))
        probability, scores = np.where(np.isnan(evidence), probability, moved), expit(evidence)
    age = urgency.seasons_old(survey)
    priority = probability * urgency.news(survey, judgement, age)

    table = reports[["id"]].assign(probability=probability, priority=priority)
    if photos:
        table["photo_score"] = scores
    table["reason"] = urgency.reasons(survey, judgement, age, scores)
    table = table.join(reports[_FROM_RECORDS].astype({"file": "str"}))
    table = table.sort_values("priority", ascending=False, kind="stable")
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    shown = survey.intake.shown.rename(columns={name: f"{name} (shown)" for name in table})
    return Queue(table.join(shown), survey, options, photos)
