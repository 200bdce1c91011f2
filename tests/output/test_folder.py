import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from nestfinder import OutputError
from nestfinder.output.folder import blank_sheets, name_for, publish

NEW = {"a": b"new a", "fresh": b"new", "b": b"new b"}
OLD = {"a": b"old a", "gone": b"old", "b": b"old b", "mine": b"mine"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


@pytest.fixture
def folder(tmp_path):
    out = tmp_path / "deep" / "out"
    publish(out, {name: OLD[name] for name in ("a", "gone", "b")}, inputs=[])
    (out / "mine").write_bytes(b"mine")
    return out


def test_replaces_and_removes_only_its_own_files(folder):
    assert publish(folder, NEW, inputs=[]) == [folder / "a", folder / "fresh", folder / "b"]
    assert contents(folder) == {"a": b"new a", "fresh": b"new", "b": b"new b", "mine": b"mine"}


@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
def test_never_replaces_an_input(folder, tmp_path, link):
    source = tmp_path / "link" if link else folder / ".." / "out" / "b"
    if link:
        link(source, folder / "b")
    with pytest.raises(OutputError, match="is an input"):
        publish(folder, NEW, inputs=[source])
    assert contents(folder) == OLD


def test_does_not_write_through_a_link(folder, tmp_path):
    (tmp_path / "elsewhere").write_bytes(b"precious")
    (folder / "fresh").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(OutputError, match="fresh is not as nestfinder wrote it"):
        publish(folder, NEW, inputs=[])
    assert (tmp_path / "elsewhere").read_bytes() == b"precious"


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
@pytest.mark.parametrize("failing_call", [1, 2, 3])
@pytest.mark.parametrize(
    ("fault", "raised"), [(PermissionError, OutputError), (KeyboardInterrupt, KeyboardInterrupt)]
)
def test_a_failure_at_any_step_changes_nothing(
    folder, monkeypatch, step, failing_call, fault, raised
):
    real, calls = getattr(Path, step), []

    def flaky(path, argument):
        calls.append(path)
        if len(calls) == failing_call:
            raise fault
        return real(path, argument)

    monkeypatch.setattr(Path, step, flaky)
    with pytest.raises(raised):
        publish(folder, NEW, inputs=[])
    assert contents(folder) == OLD


def test_a_bad_folder_gets_a_message(folder):
    with pytest.raises(OutputError, match="is a file, not a folder"):
        publish(folder / "mine", NEW, inputs=[])
    with pytest.raises(OutputError, match="Cannot write into"):
        publish(folder / "mine" / "below", NEW, inputs=[])
    (folder / "fresh").mkdir()
    with pytest.raises(OutputError, match="fresh is a folder"):
        publish(folder, NEW, inputs=[])


@pytest.mark.parametrize("name", ["b", "fresh"])
def test_a_changed_or_foreign_file_stops_the_run(folder, name):
    (folder / name).write_bytes(b"my notes")
    with pytest.raises(OutputError, match=f"{name} is not as nestfinder wrote it"):
        publish(folder, NEW, inputs=[])
    assert contents(folder) == OLD | {name: b"my notes"}


def test_a_stale_file_stays_if_it_was_changed_or_is_an_input(folder):
    publish(folder, NEW, inputs=[folder / "gone"])
    (folder / "fresh").write_bytes(b"my notes")
    publish(folder, {"a": b"third"}, inputs=[])
    assert contents(folder) == {
        "a": b"third",
        "gone": b"old",
        "fresh": b"my notes",
        "mine": b"mine",
    }


@pytest.mark.parametrize("commands", [("report", "queue"), ("queue", "report")])
def test_two_commands_keep_their_own_lists(tmp_path, commands):
    first, second = commands
    for command in commands * 2:
        publish(tmp_path, {f"{command}.html": b"", "excluded.csv": command.encode()}, inputs=[])
    assert (tmp_path / "excluded.csv").read_text() == first
    assert (tmp_path / name_for(tmp_path, second, "excluded.csv")).read_text() == second
    assert len(contents(tmp_path)) == 4


def test_filled_sheets_stay_and_blank_ones_do_not_pile_up(tmp_path):
    def plan(week):
        sheets = list(tmp_path.glob("field_sheet*"))
        return publish(tmp_path, {"a": b"", "field_sheet.csv": b"%d" % week}, inputs=sheets)[1]

    plan(1).write_bytes(b"filled")
    for week in (2, 3, 4):
        assert plan(week).name == "field_sheet_2.csv"
    assert contents(tmp_path) == {"a": b"", "field_sheet.csv": b"filled", "field_sheet_2.csv": b"4"}
    assert blank_sheets(tmp_path) == [tmp_path / "field_sheet_2.csv"]
    (tmp_path / "field_sheet.csv").unlink()
    plan(5)
    assert contents(tmp_path) == {"a": b"", "field_sheet.csv": b"5"}


def test_runs_at_once_take_turns(tmp_path):
    def run(number):
        publish(tmp_path, dict.fromkeys("abcdefgh", b"%d" % number * 10_000), inputs=[])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(8)))
    assert len(contents(tmp_path)) == 8
    assert len(set(contents(tmp_path).values())) == 1


STOPPED = """
import signal, sys
from pathlib import Path
from nestfinder.output.folder import publish

real = Path.replace
Path.replace = lambda path, target: (real(path, target), signal.raise_signal(int(sys.argv[2])))
publish(sys.argv[1], {"a": b"stopped", "b": b"stopped"}, inputs=[])
"""


def test_sigterm_waits_for_the_whole_run(folder):
    done = subprocess.run([sys.executable, "-c", STOPPED, folder, str(int(signal.SIGTERM))])
    assert done.returncode == -signal.SIGTERM
    assert contents(folder) == {"a": b"stopped", "b": b"stopped", "mine": b"mine"}


def test_the_next_run_mends_a_folder_after_a_kill(folder):
    subprocess.run([sys.executable, "-c", STOPPED, folder, str(int(signal.SIGKILL))])
    assert (contents(folder)["a"], contents(folder)["b"]) == (b"stopped", b"old b")
    publish(folder, NEW, inputs=[])
    assert contents(folder) == NEW | {"mine": b"mine"}


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert publish("~/plan", {"a": b""}, inputs=[]) == [tmp_path / "plan" / "a"]
