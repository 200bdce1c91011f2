"""What plans on earlier days of these records would have promised, and found."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd

from nestfinder import progress, seasons
from nestfinder.analysis.fit import Fit
from nestfinder.analysis.inputs import Area
from nestfinder.analysis.picking import pick_on, rules
from nestfinder.model.total import usual_share
from nestfinder.options import MethodOptions
from nestfinder.planning.sites import finds, on_heat_map

DAYS = 3
MOST_SITES = 50
#: Plans matter most on the eves of these months of a season: June to November in the north.
SEARCH_MONTHS = range(2, 8)
COLUMNS = {
    "as_of": "datetime64[s]",
    "stated": float,
    "found": int,
    "heat_map": int,
    "due": float,
    "sites": int,
    "later_nests": int,
}


def track_record(fit: Fit, area: Area, options: MethodOptions, southern: bool) -> pd.DataFrame:
    """A row for each of the latest month ends after which nests were found, if there are any.

    `stated` is what the plan of that day, with so many `sites`, expected in its circles by the end
    of its season, and `due` the part of that which would usually be known by now. Of the
    `later_nests`, its circles hold `found`, and those of a heat map hold `heat_map`.
    """
    now, options = fit.model.evidence.now, replace(options, k=min(options.k, MOST_SITES))
    months = [month for month in fit.history.months(now) if month < now - 0.25]
    months = ([month for month in months if month % 12 in SEARCH_MONTHS] or months)[-DAYS:]
    allowed, rows = rules(area, options), []
    for month in progress.track(months, "Replaying earlier days", len(months)):
        model, later = fit.before(month), fit.history.replay(month).xy
        later, then = later[area.holds(later)], model.evidence
        positive = [table.xy for table in (then.nests, *then.hornets)]
        clustered = then.sightings.xy if len(then.sightings) else np.vstack(positive)
        picks = pick_on(model, clustered, allowed, options)
        sites, stated = picks.xy[: options.k], picks.adds[: options.k].sum()
        heat = on_heat_map(model, options.radius_m, allowed, len(sites))
        start, end = usual_share(month % 12), usual_share(min(now - 12 * then.season, 12))
        rows.append(
            (
                seasons.first_day(month, southern) - timedelta(days=1),
                stated,
                *(finds(xy, later, options.radius_m).sum() for xy in (sites, heat)),
                stated * (end - start) / (usual_share(12) - start),
                len(sites),
                len(later),
            )
        )
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
