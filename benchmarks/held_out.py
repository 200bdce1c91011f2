"""Each real register, scored with priors that were chosen on the other two. Then with rasters.

Usage: python benchmarks/held_out.py [SHARED_FOLDER]   (its bench/regions.py has the controls)

The log score is the mean log of the share of the intensity in the km² around each later nest.
Priors matter most with no history, so they are also scored with the known nests hidden.
"""

import sys
from contextlib import ExitStack
from importlib import import_module
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.optimize import curve_fit

from nestfinder import seasons
from nestfinder.analysis.plan import make_plan
from nestfinder.model import background, fit, learning, total
from nestfinder.options import PlanOptions

#: WIDTH_TILT, PRIOR_NESTS and FOUND_POWER.
PRIORS = list(product((0, 0.5, 1), (20, 100), (2, 4)))
#: The seasons that each register covers from start to end.
WHOLE = {"belgium": [2023], "rhine_westphalia": [2024], "bizkaia": [2018, 2019]}


def using(prior, pace):
    """A context in which the model has these priors, and this curve of finds."""
    tilt, nests, power = prior
    widths, stack = background.WIDTHS**tilt, ExitStack()
    stack.enter_context(
        patch.multiple(learning, PRIOR_WIDTHS=widths / widths.sum(), PRIOR_NESTS=nests)
    )
    stack.enter_context(patch.object(fit, "FOUND_POWER", power))
    stack.enter_context(patch.multiple(total, FINDS_MIDDLE=pace[0], FINDS_SCALE=pace[1]))
    return stack


def shares(records, season):
    """The share of a season's nests that was known on the first of June, July... December."""
    nests = records[(records.kind == "nest") & (seasons.season(records.date, 1) == season)]
    months = seasons.months(nests.reported, 1) - 12 * (season - 1970)
    return np.array([(months < month).mean() for month in range(2, 9)])


def fit_pace(logits):
    """The middle and the scale of the curve that is nearest to these registers' logits."""

    def curve(months, middle, scale):
        with patch.multiple(total, FINDS_MIDDLE=middle, FINDS_SCALE=scale):
            return total.logit([total.usual_share(month) for month in months])

    return curve_fit(curve, np.arange(2, 9), np.mean(logits, axis=0), (6, 2))[0].round(2)


def log_score(records, days, hidden=None, **options):
    scores = []
    for day in days:
        known = records[(records.reported <= day) & (records.kind != hidden)]
        plan = make_plan(known, PlanOptions(k=1, as_of=day, **options))
        same = seasons.season(records.date, 1) == seasons.season(day, 1)
        later = records[same & (records.reported > day) & (records.kind == "nest")]
        later = later.sample(min(len(later), 400), random_state=0)
        xy, model = plan.seen.projection.to_metres(later.latitude, later.longitude), plan.fit.model
        share = 1e6 * model.intensity.at(xy, 100) / model.nests_left()[0]
        scores.append(np.log(share + 1e-6).mean())
    return np.mean(scores)


def main(shared="../shared"):
    sys.path.insert(0, f"{shared}/bench")
    bench = import_module("regions")
    records = {name: bench.read(bench.DATA / name) for name in WHOLE}
    logits = {
        name: np.mean([total.logit(shares(records[name], season)) for season in whole], axis=0)
        for name, whole in WHOLE.items()
    }
    pace = fit_pace(list(logits.values()))
    spread = np.std(list(logits.values()), axis=0, ddof=1).mean()
    print(f"The curve of finds on all three: {pace}. Their logits differ by {spread:.2f}.")

    scores = {}
    for prior, (name, region) in product(PRIORS, bench.REGIONS.items()):
        with using(prior, pace):
            own, first = records[region.folder.name], region.days[0]
            sighted = ((own.kind == "sighting") & (own.date.str[:4] == first[:4])).any()
            each = [log_score(own, region.days, kind) for kind in (None, "nest")[: 1 + sighted]]
        scores.setdefault(prior, {})[region.folder.name, name] = np.mean(each)
    scores = pd.DataFrame(scores).groupby(level=0).mean()
    print("Best on all three:", scores.mean().idxmax())
    tables = []
    for left_out in WHOLE:
        prior = scores.drop(left_out).mean().idxmax()
        pace = fit_pace([one for name, one in logits.items() if name != left_out])
        print(f"Without {left_out}: {prior}, {pace}")
        own = {name: it for name, it in bench.REGIONS.items() if it.folder.name == left_out}
        with using(prior, pace):
            tables.append(bench.table(own).drop("geometric mean"))
    table = pd.concat(tables)
    table.loc["geometric mean"] = np.exp(np.log(table.filter(like="x ")).mean())
    print(table.round(2).to_string(na_rep=""))

    for name, region in bench.REGIONS.items():
        if region.rasters:
            own = records[region.folder.name], region.days
            plain, helped = log_score(*own), log_score(*own, covariates=region.rasters)
            print(f"{name}: log score {plain:.2f}, and {helped:.2f} with rasters.")


if __name__ == "__main__":
    main(*sys.argv[1:])
