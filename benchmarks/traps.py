"""Spring layouts on real registers: what the zones and the traps were said to hold, and held.

Usage: python benchmarks/traps.py [SHARED_FOLDER]   (its bench/regions.py names the springs)
"""

import sys
from importlib import import_module

import pandas as pd
import shapely
from scipy.spatial import KDTree

import nestfinder

if __name__ == "__main__":
    sys.path.append(f"{sys.argv[1] if sys.argv[1:] else '../shared'}/bench")
    regions, rows = import_module("regions"), {}
    for name, (folder, year) in regions.SPRINGS.items():
        records, day = regions.read(folder), f"{year}-04-01"
        later = records[(records.kind == "nest") & records.date.between(day, f"{year + 1}-03-31")]
        layout = nestfinder.traps(records[records.reported < day], n=200, as_of=day)
        metres = regions.plane(records)
        rows[name] = {
            "stated cover": layout.covered,
            "cover": (KDTree(metres(layout.sites)).query(metres(later))[0] <= 500).mean(),
        } | {
            f"{level:.0%} zone": shapely.contains_xy(zone, later.longitude, later.latitude).mean()
            for level, zone in zip(layout.zones.level, layout.zones.geometry, strict=True)
        }
    print(pd.DataFrame(rows).T.round(3).to_string())
