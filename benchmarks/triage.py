"""Replay reports week by week through `nestfinder.triage`, and score it on the later verdicts.

Usage: python benchmarks/triage.py washington REPORTS.xlsx
       python benchmarks/triage.py simulated [OUTBREAKS]
"""

import sys

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.metrics import average_precision_score, roc_auc_score
from triage_outbreaks import REGIMES, outbreak

import nestfinder
from nestfinder.spatial.projection import Projection

DRAWS = 1000
NEAREST = "nearest earlier positive"
METRICS = {"average precision": average_precision_score, "AUROC": roc_auc_score}
COLUMNS = ["id", "latitude", "longitude", "date", "reported", "status", "species"]


def replay(reports, start, step_days=7):
    """Each judged report's scores, from what was known at the end of the week in which it came.

    The verdicts of that week are hidden.
    """
    degrees = reports["latitude"], reports["longitude"]
    xy = Projection.fit(*degrees).to_metres(*degrees)
    week = (reports["reported"] - pd.Timestamp(start)).dt.days // step_days
    judged = reports["status"] != "unverified"
    parts = []
    for now in np.unique(week[judged & (week >= 0)]):
        known = reports.assign(status=reports["status"].where(week < now, "unverified"))
        queue = nestfinder.triage(known[week <= now]).set_index("id")
        asked = reports[judged & (week == now)]
        earlier = xy[(week < now) & (reports["status"] == "confirmed")]
        scores = {
            "true": asked["status"] == "confirmed",
            "triage": asked["id"].map(queue["probability"]),
            NEAREST: -KDTree(earlier).query(xy[asked.index])[0].clip(max=1e7),
            "latitude": asked["latitude"],
        }
        parts.append(pd.DataFrame(scores))
    return pd.concat(parts, ignore_index=True)


def interval(estimate, draws):
    low, high = np.percentile(draws, [2.5, 97.5])
    return f"{estimate:.3f} ({low:.3f} to {high:.3f})"


def show(figures, draws, methods):
    """Print a table from figures[metric][method], and their bootstrap draws along a first axis."""
    table = {
        metric: {
            **{name: interval(figures[m, at], draws[:, m, at]) for at, name in enumerate(methods)},
            "gain over nearest": interval(
                figures[m, 0] - figures[m, 1], draws[:, m, 0] - draws[:, m, 1]
            ),
        }
        for m, metric in enumerate(METRICS)
    }
    print(pd.DataFrame(table).to_string())


def measure(scores, methods):
    return np.array([[f(scores["true"], scores[m]) for m in methods] for f in METRICS.values()])


def show_calibration(scores):
    bands = pd.cut(scores["triage"], [0, 0.01, 0.1, 0.3, 0.7, 1])
    table = scores.groupby(bands).agg(
        reports=("true", "size"), stated=("triage", "mean"), true=("true", "mean")
    )
    print(table.round(3).to_string(), end="\n\n")


def washington(path):
    reports = pd.DataFrame(nestfinder.read(path)[COLUMNS]).astype({"status": "str"})
    scores, methods = replay(reports, "2020-01-20"), ["triage", NEAREST, "latitude"]
    print(f"Washington: {len(scores):,} judged reports, {scores['true'].sum()} positive")
    rng, verdicts = np.random.default_rng(0), scores.groupby("true")
    draws = [
        measure(verdicts.sample(frac=1, replace=True, random_state=rng), methods)
        for _ in range(DRAWS)
    ]
    show(measure(scores, methods), np.array(draws), methods)
    show_calibration(scores)


def simulated(count=12):
    rng, methods = np.random.default_rng(0), ["triage", NEAREST]
    for regime in REGIMES:
        replays = [replay(outbreak(regime, seed), "2024-04-01", 14) for seed in range(int(count))]
        pooled = pd.concat(replays)
        print(f"Simulated, {regime}: {len(replays)} outbreaks, {pooled['true'].mean():.1%} true")
        each = np.array([measure(scores, methods) for scores in replays])
        show(each.mean(axis=0), rng.choice(each, (DRAWS, len(each))).mean(axis=1), methods)
        show_calibration(pooled)


if __name__ == "__main__":
    commands = {"washington": washington, "simulated": simulated}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
