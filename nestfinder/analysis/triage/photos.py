"""What the reports' photos say: from captions alone, or from the user's own verdicts too."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from nestfinder import progress, seasons
from nestfinder.analysis.observations import Observations
from nestfinder.analysis.triage import lookalikes
from nestfinder.analysis.triage.attachments import Attachments
from nestfinder.analysis.triage.encoder import Encoder
from nestfinder.analysis.triage.pictures import Folder, Unusable, read_photo
from nestfinder.analysis.triage.probability import open_reports
from nestfinder.errors import OptionError
from nestfinder.options import TriageOptions
from nestfinder.schema import Bools, Floats, Ints, Kind, Note, Reason

#: A classifier needs this many confirmed reports with a photo, and as many rejected ones.
ENOUGH_JUDGED = 10
#: It learns from the latest of each, up to this many, because every photo takes time.
MOST_JUDGED = 500
#: How far the verdicts may move the weights from the captions'. See `learn`.
FREEDOM = 100.0


@dataclass(frozen=True)
class Photos:
    #: For each open report with a usable photo: the `path` of its likeliest, and that one's
    #: `evidence`, which is the log of the factor that it puts on the odds.
    best: pd.DataFrame
    problems: pd.DataFrame
    notes: list[Note]
    #: The attachment tables that were read.
    tables: list[Path]


def look_at(seen: Observations, species: str | None, options: TriageOptions) -> Photos | None:
    """Score the open reports' photos, if a folder of them was given."""
    if options.photos is None:
        if options.attachments or options.thumbnails:
            raise OptionError("--attachments and --thumbnails need the photos. Add --photos DIR.")
        return None
    if species not in lookalikes.MARKS:
        raise OptionError(
            "Photos can be scored only for a known hornet. "
            f"Give --species as one of: {', '.join(lookalikes.MARKS)}."
        )
    records = seen.records
    attachments = Attachments(records, Folder(options.photos), options.attachments)
    waiting = np.flatnonzero(attachments.linked & open_reports(records))
    rows = np.append(waiting, _teachers(seen, attachments.linked)) if len(waiting) else waiting
    encoder = Encoder(options.photo_model)
    named = [(row, *photo) for row in rows.tolist() for photo in attachments.of(row)]
    readable, vectors, problems = [], [], []
    for row, name, path in progress.track(named, "Looking at the photos", len(named)):
        try:
            if isinstance(path, Unusable):
                raise path
            if records["kind"][row] == Kind.NEST:
                raise Unusable("of a nest, and only insects are scored")
            vectors.append(encoder.photo(read_photo(path)))
            readable.append((row, path))
        except Unusable as problem:
            problems.append((row, _file_name(name), str(problem)))

    scored, how = pd.DataFrame(readable, columns=["row", "path"]).assign(evidence=np.nan), []
    if readable:
        photos = np.array(vectors)
        scored["evidence"] = lookalikes.evidence(photos, species, encoder.captions)
        # A report's other photos may be of its garden, so only its likeliest one teaches.
        judged = _likeliest(scored[~scored["row"].isin(waiting)])
        true = seen.positive[judged["row"]]
        if min(true.sum(), (~true).sum()) >= ENOUGH_JUDGED:
            scored["evidence"] = learn(photos, scored["evidence"].to_numpy(), judged.index, true)
            how = [Note("photos_learnt", confirmed=true.sum(), rejected=(~true).sum())]
    best = _likeliest(scored[scored["row"].isin(waiting)]).set_index("row")
    notes = [Note("photos_scored", n=len(best)), *how]
    if problems:
        notes.append(Note("photos_unusable", n=len(problems)))
    listed = pd.DataFrame(problems, columns=["record", "photo", "problem"]).set_index("record")
    whose = records[["file", "row", "id"]].iloc[listed.index]
    return Photos(best, pd.concat([whose, listed], axis=1), notes, attachments.tables)


def learn(photos: Floats, untrained: Floats, judged: Ints, true: Bools) -> Floats:
    """Every photo's evidence, once a logistic classifier has seen the verdicts on some.

    The classifier corrects the captions' evidence, and starts from no correction, so a few
    verdicts cannot undo what the captions know. Both verdicts weigh the same in total, which
    keeps the base rate out of the result.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    # The constant column lets the verdicts shift every photo alike.
    features = np.column_stack([photos - photos[judged].mean(axis=0), np.ones(len(photos))])
    given, sign = features[judged], np.where(true, 1, -1)
    weight = min(true.sum(), (~true).sum()) / np.where(true, true.sum(), (~true).sum())

    def loss(slopes: Floats) -> tuple[float, Floats]:
        margin = sign * (untrained[judged] + given @ slopes)
        value = weight @ np.logaddexp(0, -margin) + slopes @ slopes / (2 * FREEDOM)
        return value, slopes / FREEDOM - (weight * sign * expit(-margin)) @ given

    return untrained + features @ minimize(loss, 0 * features[0], jac=True, method="L-BFGS-B").x


def _teachers(seen: Observations, linked: Bools) -> Ints:
    """The judged reports to learn from, or none if too few have a photo."""
    records = seen.records
    insects = linked & (records["kind"] != Kind.NEST).to_numpy()
    groups = [
        seasons.seen(records)[insects & verdict]
        .sort_values(na_position="first", kind="stable")
        .index
        for verdict in (seen.positive, records["reason"] == Reason.REJECTED)
    ]
    if min(map(len, groups)) < ENOUGH_JUDGED:
        return np.empty(0, np.intp)
    return np.concatenate([group[-MOST_JUDGED:] for group in groups])


def _likeliest(scored: pd.DataFrame) -> pd.DataFrame:
    return scored.sort_values("evidence", ascending=False, kind="stable").drop_duplicates("row")


def _file_name(name: str) -> str:
    """The name without its folders. What is no file name may be a note, and is withheld."""
    last = re.split(r"[/\\]", name.strip())[-1]
    return last if re.fullmatch(r"[^@\n]{1,120}\.[A-Za-z0-9]{2,4}", last) else "(not a file name)"
