import inspect
import json
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name

import pytest

import nestfinder
from nestfinder import cli

DATA = Path(__file__).parents[1] / "data"
SAMPLE = DATA / "simulated_reports.csv"


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run the command in an empty folder, and return its exit code, stdout and stderr."""

    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["nestfinder", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            cli.app()(prog_name="nestfinder")
        return stopped.value.code, *capsys.readouterr()

    return run


def test_flags_reach_the_plan_as_the_same_keywords_do(run, tmp_path):
    flags = "-k 3 --radius 300 --as-of 2025-09-15 --where status=confirmed --start 48.8,-122.5"
    code, out, err = run("report", SAMPLE, *flags.split())
    assert (code, err) == (0, "")
    assert "report.html" in out
    keywords = {"as_of": "2025-09-15", "where": {"status": "confirmed"}, "start": (48.8, -122.5)}
    plan = nestfinder.locate(SAMPLE, k=3, radius_m=300, **keywords)
    assert json.loads((tmp_path / "report/summary.json").read_text()) == plan.summary


@pytest.mark.parametrize(
    ("arguments", "said", "written"),
    [
        (["check", SAMPLE], "latitude", None),
        (["triage", SAMPLE], "queue.html", "triage/queue.csv"),
        (["compare", SAMPLE, "--method", "ward", "--jobs", 1], "ward", "comparison/comparison.csv"),
        (
            ["backtest", SAMPLE, DATA / "simulated_nests.csv", "--as-of", "2025-10-01"],
            "DBSCAN",
            "backtest/backtest.csv",
        ),
    ],
)
def test_each_command_runs(run, tmp_path, arguments, said, written):
    code, out, err = run(*arguments)
    assert (code, err) == (0, "")
    assert said in out
    assert (tmp_path / written).exists() if written else not any(tmp_path.iterdir())


def test_simulate_writes_a_world_whose_nests_are_found(run, tmp_path):
    run("simulate", "--nests", 3, "--centre", "-36.9,174.7", "--seed", 1, "-o", "world")
    result = nestfinder.backtest(sorted(tmp_path.glob("world/*.csv")), as_of="2026-04-15", k=3)
    assert result.table.nests_found[0] == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["report", "nowhere.csv"], "nowhere.csv"),
        (["report", SAMPLE, "-k", 0], "-k"),
        (["report", SAMPLE, "-k", "five"], "whole number"),
        (["report", SAMPLE, "--method", "magic"], "kmeans"),
        (["report", SAMPLE, "--where", "status"], "NAME=VALUE"),
        (["report", SAMPLE, "--where", "status=rejected"], "confirmed"),
        (["report", SAMPLE, "--area", "nowhere.geojson"], "nowhere.geojson"),
        (["report", SAMPLE, "-o", SAMPLE], "not a folder"),
        (["report", SAMPLE, "--start", "48.8,-122.5", "--start", "49,-122"], "--crews"),
        (["report", SAMPLE, "-o", "a", "-o", "b"], "more than once"),
        (["report", SAMPLE, "--language", "xx"], "fr, nl"),
        (["backtest", SAMPLE], "--as-of"),
        (["simulate", "--species", "crabro"], "range"),
    ],
)
def test_a_mistake_gets_a_message_and_exit_code_2(run, tmp_path, arguments, cause):
    code, out, err = run(*arguments)
    assert (code, out) == (2, "")
    assert cause in err
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_every_option_is_a_flag_and_a_keyword(run, name):
    command = cli.COMMANDS[name]
    shown = run(name, "--help")[1]
    keywords = inspect.signature(resolve_name(command.function)).parameters
    for option in fields(command.options):
        assert option.metadata["usage"].split()[0] in shown
        assert option.name in keywords


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "nestfinder", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "typer" in done.stderr
    assert "numpy" not in done.stderr


def test_a_mistake_is_all_that_a_real_process_prints(tmp_path):
    (tmp_path / "words.csv").write_text("a,b\n")
    command = [sys.executable, "-m", "nestfinder", "report", "words.csv"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_two_processes_write_the_same_bytes(tmp_path):
    for folder in "ab":
        command = [sys.executable, "-m", "nestfinder", "report", SAMPLE, "-o", tmp_path / folder]
        assert subprocess.run(command, capture_output=True, check=True).stderr == b""
    first, second = ({p.name: p.read_bytes() for p in (tmp_path / f).iterdir()} for f in "ab")
    assert "report.html" in first
    assert first == second
