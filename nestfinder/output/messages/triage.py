"""The triage queue's grounds and cautions in words."""

import numpy as np
import pandas as pd

from nestfinder.output.language import N_, _, distance
from nestfinder.schema import Note

MESSAGES = {
    "alone": N_("Nothing is confirmed yet."),
    "far": N_("Over {distance} from any confirmed record."),
    "near": N_("Within {distance} of a confirmed record."),
    "near_other_season": N_("Within {distance} of a confirmed record of another season."),
    "photo_like": N_("Its photo looks like the species."),
    "photo_unlike": N_("Its photo looks like something else."),
    "photo_unclear": N_("Its photo is unclear."),
    "often_right": N_("Reports from around here have often been right."),
    "often_wrong": N_("Reports from around here have often been wrong."),
    "likely_time": N_("Seen at a likely time of year."),
    "unlikely_time": N_("Seen at an unlikely time of year."),
    "earlier_season": N_("It is from an earlier season, so its colony is dead."),
    "well_known": N_("Several are confirmed nearby, so one more would add little."),
    "queen": N_("If true, it was a spring queen, who may have nested some way off."),
    "known_colony": N_("If true, it would help to place a known colony."),
    "new_colony": N_("If true, it would point to a new colony."),
    "new_area": N_("If true, it would be the first in its area."),
    "none_confirmed": N_("Nothing is confirmed yet, so no place is known to be likelier."),
    "none_rejected": N_(
        "No report has been rejected, so the probabilities are only good for ordering. "
        "Include the rejected reports, and the base rate is learnt from them."
    ),
    "photos_scored": N_("Open reports whose photos an image model scored: {n}."),
    "photos_learnt": N_(
        "The model learnt from {confirmed} confirmed and {rejected} rejected ones."
    ),
    "photos_unusable": N_("Photos that could not be used: {n}. See photo-problems.csv."),
}


def cautions(notes: list[Note]) -> list[str]:
    """The cautions as sentences."""
    return [_(MESSAGES[note.code], **note.values) for note in notes]


def reasons(grounds: pd.DataFrame) -> pd.Series:
    """Each report's grounds as one text. Each distinct set of grounds is worded once."""
    group = grounds.groupby(list(grounds), dropna=False, sort=False).ngroup()
    texts = [
        " ".join(_(MESSAGES[code], distance=distance(metres)) for code in codes if pd.notna(code))
        for metres, *codes in grounds[~group.duplicated()].itertuples(index=False)
    ]
    return pd.Series(np.array(texts, dtype=object)[group], grounds.index, "str")
