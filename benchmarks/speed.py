"""Time whole processes beside the plain script, in turn, and then the Python API. Unix only.

Usage: python benchmarks/speed.py [ROUNDS] [SHARED_FOLDER]
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

NESTFINDER = [sys.executable, "-m", "nestfinder"]


def process(command):
    """A process's seconds and peak gigabytes."""
    if "-o" in command:  # or the run would also compare with the one before it
        shutil.rmtree(command[command.index("-o") + 1], ignore_errors=True)
    start = time.perf_counter()
    running = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(running.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    gigabytes = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    return time.perf_counter() - start, gigabytes


def in_turn(rounds, commands, against=None):
    """Run each command once a round, and print medians and the ratio to the one named."""
    runs = [[process(command) for command in commands.values()] for _ in range(rounds)]
    medians = {
        name: [median(values) for values in zip(*own, strict=True)]
        for name, own in zip(commands, zip(*runs, strict=True), strict=True)
    }
    for name, (seconds, gigabytes) in medians.items():
        ratio = f"{medians[against][0] / seconds:.2f}" if against else ""
        print(f"| {name} | {seconds:.2f} s | {gigabytes:.2f} GB | {ratio} |", flush=True)
    return medians


def commands(rounds, shared, work):
    washington = shared / "data/washington/reports.xlsx"
    belgium = [shared / "data/belgium/sightings.csv", shared / "data/belgium/nests.csv"]
    files = {rows: work / f"{rows}.csv" for rows in (10**4, 10**6, 10**7)}
    for seed, (rows, path) in enumerate(files.items(), start=11):
        process([sys.executable, shared / "bench/make_reports.py", rows, path, seed])
    small, million, national = files.values()
    stray = work / "stray.csv"
    with shutil.copy(million, stray).open("a") as file:
        file.write("x,2025-08-01,,Positive ID,,2025-08-02,-33.9,151.2\n")

    def script(source):
        return [
            sys.executable,
            "-Wignore",
            shared / "bench/plain_script.py",
            source,
            work / "plain.html",
        ]

    def ours(command, *arguments, folder="out"):
        output = ["-o", work / folder] * (command != "check")
        return [*NESTFINDER, command, *arguments, *output]

    crews = work / "crews.csv"
    depots = (f"{n},{('51.05,3.72', '50.85,3.6', '51.2,4.4')[n % 3]},5,8\n" for n in range(10))
    crews.write_text("name,latitude,longitude,days,hours\n" + "".join(depots))
    august = [*belgium, "--as-of=2023-08-12"]
    print("| work | time | peak memory | the script's time over ours |")
    for name, source in (("Washington", washington), ("10,000 rows", small)):
        pair = {f"{name}: the script": script(source), f"{name}: `report`": ours("report", source)}
        in_turn(rounds, pair, f"{name}: the script")
    large = {
        "1 million rows: the script": script(million),
        "1 million rows: `--method kmeans`": ours("report", million, "--method", "kmeans"),
        "1 million rows: `report`": ours("report", million, folder="million"),
        "the same, with a stray in Australia": ours("report", stray),
    }
    base = in_turn(rounds, large, "1 million rows: the script")["1 million rows: `report`"]
    (tenfold,) = in_turn(1, {"10 million rows: `report`": ours("report", national)}).values()
    others = {
        "`--help`": [*NESTFINDER, "--help"],
        "`simulate`": ours("simulate"),
        "`check`, Washington": ours("check", washington),
        "`check`, 1 million rows": ours("check", million),
        "`triage`, Washington": ours("triage", washington),
        "`triage`, 1 million rows": ours("triage", million),
        "`backtest`, Belgium, k = 50": ours("backtest", *august, "-k50"),
        "`report`, Belgium": ours("report", *august),
        "the same, k = 1,000": ours("report", *august, "-k1000"),
        "the same, ten crews for five days": ours("report", *august, "--crews", crews),
        "`traps`, Washington": ours("traps", washington),
        "`traps`, Belgium, 1,000 traps": ours("traps", *august, "-n1000"),
        "`traps`, 1 million rows": ours("traps", million),
        "`status`, Washington": ours("status", washington),
        "`status`, Belgium": ours("status", *august),
        "`status`, 1 million rows": ours("status", million),
        "`compare`, Belgium": ours("compare", *august),
    }
    in_turn(rounds, others)
    print(
        f"Ten times the rows take {tenfold[0] / base[0]:.1f} times the time "
        f"and {tenfold[1] / base[1]:.1f} times the memory."
    )
    return washington, belgium, million, crews


def api(rounds, washington, belgium, million, crews):
    import nestfinder

    august = {"source": belgium, "as_of": "2023-08-12"}
    calls = {
        "`locate`, Washington": lambda: nestfinder.locate(washington),
        "`locate`, Belgium": lambda: nestfinder.locate(**august),
        "`locate`, Belgium, k = 50": lambda: nestfinder.locate(**august, k=50),
        "the same, and `.map()`": lambda: nestfinder.locate(**august, k=50).map(),
        "`locate`, Belgium, ten crews": lambda: nestfinder.locate(**august, crews=crews),
        "`traps`, Belgium": lambda: nestfinder.traps(**august),
        "`status`, Belgium": lambda: nestfinder.status(**august),
        "`backtest`, Belgium": lambda: nestfinder.backtest(**august),
        "`compare`, Belgium": lambda: nestfinder.compare(**august),
        "`read`, 1 million rows": lambda: nestfinder.read(million),
        "`locate`, 1 million rows": lambda: nestfinder.locate(million),
        "`triage`, Washington": lambda: nestfinder.triage(washington),
    }
    nestfinder.locate(washington).map()
    print("| call, once imported | time |")
    for name, call in calls.items():
        print(f"| {name} | {median(seconds(call) for _ in range(rounds)):.2f} s |", flush=True)


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def squared_error(million):
    """Ours over that of scikit-learn's ten restarts, on the same points in metres."""
    from sklearn.cluster import KMeans

    import nestfinder
    from nestfinder.spatial.projection import Projection

    used = nestfinder.read(million).query("used")
    sites = nestfinder.locate(million, method="kmeans").sites
    plane = Projection.fit(used.latitude, used.longitude)
    xy, centres = (plane.to_metres(table.latitude, table.longitude) for table in (used, sites))
    ours = ((xy[:, None] - centres) ** 2).sum(axis=2).min(axis=1).sum()
    ratio = ours / KMeans(5, n_init=10, random_state=0).fit(xy).inertia_
    print(f"The squared error of `kmeans` is {ratio:.5f} times that of ten restarts.")


def page(path):
    """The size of a page, and how long Chromium takes, offline, to answer a first click."""
    from playwright.sync_api import sync_playwright

    def use(tab):
        tab.goto(path.as_uri())
        tab.locator("tr.site").first.click()

    print(f"The page for 1 million rows is {path.stat().st_size / 1e6:.1f} MB.")
    if program := shutil.which("chromium"):
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=program)
            tabs = (browser.new_page(offline=True) for _ in range(3))
            taken = median(seconds(lambda tab=tab: use(tab)) for tab in tabs)
        print(f"It opens and takes a click in {taken:.1f} s.")


def main(rounds=3, shared="../shared"):
    if not Path(shared, "bench").is_dir():
        sys.exit(f"This needs the plain script and the real data in {shared}.")
    with TemporaryDirectory() as folder:
        washington, belgium, million, crews = commands(int(rounds), Path(shared), Path(folder))
        api(int(rounds), washington, belgium, million, crews)
        squared_error(million)
        page(Path(folder, "million/report.html"))


if __name__ == "__main__":
    main(*sys.argv[1:])
