"""Back-test every method on the Belgian data, and print the table of docs/methods.md.

Usage: python benchmarks/methods.py [FOLDER]   (it holds sightings.csv and nests.csv)
"""

import re
import sys
from pathlib import Path

import nestfinder
from nestfinder.analysis.picking import METHODS

ROOT = Path(__file__).resolve().parents[1]
BUDGETS = (5, 20, 50)


def nests_found(folder: Path, method: str, k: int) -> int:
    files = [folder / "sightings.csv", folder / "nests.csv"]
    test = nestfinder.backtest(files, method=method, k=k, as_of="2023-08-12")
    return int(test.table["nests_found"].iloc[0])


def main(folder: Path) -> None:
    # The advice in the last column is kept as the page has it.
    page = (ROOT / "docs" / "methods.md").read_text("utf-8")
    advice = dict(re.findall(r"^\| `(\w+)` (?:\| \d+ ){4}\| (.*) \|$", page, re.MULTILINE))
    print("| method | k = 5 | k = 20 | k = 50 | sum | when to use it |")
    print("|---|--:|--:|--:|--:|---|")
    for method in METHODS:
        found = [nests_found(folder, method, k) for k in BUDGETS]
        cells = [f"`{method}`", *map(str, found), str(sum(found)), advice.get(method, "")]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT.parent / "shared" / "data" / "belgium")
