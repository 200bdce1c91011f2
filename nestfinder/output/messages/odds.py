"""How far a plan's odds can be trusted, in words."""

from typing import Any

import pandas as pd

from nestfinder.output.language import _, ngettext, share
from nestfinder.output.messages.sites import nests


def interval(summary: dict[str, Any]) -> str:
    """The range of the nests in the plan's circles."""
    low, high = (round(summary[f"expected_nests_{end}"]) for end in ("low", "high"))
    if low == high:
        return _("Nests in these circles: {n}, nine times in ten.", n=low)
    return _("Nests in these circles: from {low} to {high}, nine times in ten.", low=low, high=high)


def track_record(replays: pd.DataFrame) -> str:
    """What plans made on earlier days of these records promised and found, on average."""
    if replays.empty:
        return _("The odds are untested here: these records hold too little history to replay.")
    means = {name: nests(replays[name].mean()) for name in ("due", "found", "heat_map")}
    return ngettext(
        "Replayed on {n} earlier day, a plan promised {due} nests by now and found {found}. "
        "A plain heat map found {heat_map}.",
        "Replayed on {n} earlier days, a plan promised {due} nests by now and found {found}, on "
        "average. A plain heat map found {heat_map}.",
        len(replays),
        **{name: text if replays[name].any() else 0 for name, text in means.items()},
    )


def covariates(summary: dict[str, Any]) -> list[str]:
    """What became of each raster."""
    return [
        _("{file} helped: {share} of its fitted effect is kept.", file=file, share=share(kept))
        if round(kept, 2)
        else _("{file} did not help, and has no effect.", file=file)
        for file, kept in summary["covariates"].items()
    ]
