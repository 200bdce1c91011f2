"""Join the tables' records, and decide which rows are used."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from nestfinder import seasons
from nestfinder.options import ReadOptions
from nestfinder.reading import taxa
from nestfinder.reading.cells import among
from nestfinder.reading.coordinates import is_projected
from nestfinder.reading.dates import NO_DAY
from nestfinder.reading.merging import duplicates, same_nests
from nestfinder.reading.misdated import drop_mistyped_dates
from nestfinder.reading.misplaced import exclude_misplaced
from nestfinder.reading.parts import REASONS, SOUND, Part, exclude
from nestfinder.reading.removals import Fate, is_standing
from nestfinder.schema import COLUMNS, Bools, Kind, Note, Reason, Status
from nestfinder.species import preset

#: A position says nothing of a nest if it is uncertain by this many mean foraging distances.
FAR_RANGES = 5
#: The range to go by where the species' own is not known, and the least limit on uncertainty.
USUAL_RANGE_M, LEAST_LIMIT_M = 1000.0, 2000.0
#: Rows with these reasons are mentioned in the plan: slips, and any of a crew's that is lost.
_SLIPS = REASONS[REASONS.index(Reason.PLACEHOLDER) : REASONS.index(Reason.AT_SEA) + 1]
_NO_LOSS = [Reason.FILTERED, Reason.NO_ACCESS, Reason.DUPLICATE, Reason.SAME_NEST]


@dataclass(frozen=True)
class Screened:
    """The records, each used or with its reason."""

    records: pd.DataFrame
    species: str | None
    #: The species that a plan could be for. With several and none chosen, all are left in.
    candidates: Counter[str]
    notes: list[Note]


def screen(parts: Sequence[Part], options: ReadOptions) -> Screened:
    """Apply the options to all rows, and then merge what is left."""
    records = _joined(parts)
    codes = records["reason"].to_numpy(copy=True)
    notes = drop_mistyped_dates(records, options.as_of)
    untimely = _as_of(records, options.as_of)
    in_scope = (codes > REASONS.index(Reason.FILTERED)) & ~np.any(list(untimely.values()), axis=0)
    exclude(codes, untimely)

    candidates = taxa.candidates(records, in_scope)
    species = next(iter(candidates)) if len(candidates) == 1 else None
    if options.species is not None:
        species = taxa.asked_species(options.species, sum((p.matched for p in parts), Counter()))
    if species is not None:
        other, unnamed = taxa.of_species(records, in_scope, species)
        exclude(codes, {Reason.OTHER_SPECIES: other, Reason.NO_SPECIES: unnamed})
        names = records["species"].cat.set_categories(
            records["species"].cat.categories.union([species])
        )
        records["species"] = names.mask(names.isna() & ~unnamed, species)

    if not options.crs or is_projected(options.crs):
        exclude_misplaced(records, codes, parts)
    hornet = preset(species)
    range_m = getattr(options, "range_m", None) or (hornet and hornet.range_m) or USUAL_RANGE_M
    vague = records["uncertainty_m"] > max(FAR_RANGES * range_m, LEAST_LIMIT_M)
    exclude(codes, {Reason.IMPRECISE: (vague & ~records["worked"]).to_numpy()})

    confirmed = among(records["status"], Status.CONFIRMED)
    plan_day = _plan_day(records, (codes == SOUND) & confirmed, options.as_of)
    exclude(codes, {Reason.OLD: _vaguely_earlier(records, plan_day)})
    exclude(codes, {Reason.DUPLICATE: duplicates(records, codes == SOUND)})
    exclude(codes, {Reason.SAME_NEST: same_nests(records, (codes == SOUND) & confirmed, plan_day)})
    exclude(codes, {Reason(s): among(records["status"], s) for s in Status if s != "confirmed"})

    records["used"] = codes == SOUND
    records["reason"] = pd.Categorical.from_codes(np.where(codes == SOUND, -1, codes), REASONS)
    records["standing"] = is_standing(records["fate"].to_numpy())
    notes += _left_out(records, codes)
    return Screened(records[list(COLUMNS)], species, candidates, notes)


def _joined(parts: Sequence[Part]) -> pd.DataFrame:
    frames = [part.records for part in parts]
    records = frames[0].copy(deep=False)
    if len(frames) > 1:
        categories = records.select_dtypes("category").columns
        records = pd.concat([frame.drop(columns=categories) for frame in frames], ignore_index=True)
        for name in categories:
            records[name] = union_categoricals([frame[name] for frame in frames])
    files = np.repeat(np.arange(len(parts), dtype=np.int32), [len(frame) for frame in frames])
    records["file"] = pd.Categorical.from_codes(files, [part.name for part in parts])
    return records


def _left_out(records: pd.DataFrame, codes: Any) -> list[Note]:
    """A note for each file and reason that costs a crew's work, or that is a slip to correct."""
    reason = records["reason"]
    lost = records["worked"].to_numpy() & (codes != SOUND) & ~among(reason, *_NO_LOSS)
    rows = lost | among(reason, *_SLIPS)
    if not rows.any():
        return []
    groups = records.loc[rows, ["file", "reason", "row"]].groupby(["file", "reason"], observed=True)
    return [
        Note("left_out", file=file, reason=reason, n=len(group), row=str(group["row"].iloc[0]))
        for (file, reason), group in groups
    ]


def _as_of(records: pd.DataFrame, as_of: date | None) -> dict[Reason, Bools]:
    """The rows that were not known on a day. Nests that were removed later still stand."""
    if as_of is None:
        return {Reason.LATER: np.zeros(len(records), dtype=bool)}
    day = np.datetime64(as_of, "s")
    known = seasons.known(records).to_numpy()
    # A report in hand cannot be of a day still to come.
    records.loc[(known <= day) & (records["date"] > day), "date"] = NO_DAY
    stood = records["removed"] > day
    records.loc[stood, "fate"] = np.int8(Fate.STANDING)
    records.loc[stood, "removed"] = NO_DAY
    return {Reason.LATER: known > day, Reason.UNDATED: np.isnat(known)}


def _plan_day(records: pd.DataFrame, used: Bools, as_of: date | None) -> Any:
    if as_of is not None:
        return np.datetime64(as_of, "s")
    hornets = used & among(records["kind"], Kind.SIGHTING, Kind.FLIGHT, Kind.TRAP)
    return records["date"][hornets if hornets.any() else used].max().to_datetime64()


def _vaguely_earlier(records: pd.DataFrame, plan_day: Any) -> Bools:
    """The rows dated only as 2019, say, which as undated rows would count for this season."""
    rows = records["latest"].notna().to_numpy(copy=True)
    latitude = records["latitude"][rows]
    rows[rows] = seasons.season(records["latest"][rows], latitude) < seasons.season(
        plan_day, latitude
    )
    return rows
