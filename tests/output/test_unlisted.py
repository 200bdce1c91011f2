import shutil
from pathlib import Path

import pytest

from nestfinder.output.unlisted import recognise

STORED = Path(__file__).parents[1] / "api/stored"
QUEUE = "rank,id,probability,priority,reason,file,row,date,reported\n"
QUEUE += '1,7,0.5,0.2,"Near a nest, and in season.",a.csv,8,2025-07-20,\n'


def test_a_stored_report_is_recognised_but_for_its_filled_sheet():
    assert recognise(STORED / "plan") == {"report": ["summary.json", "sites.csv"]}


@pytest.mark.parametrize(
    "edit", [(",1\n", ",1 rang twice\n"), (",visit", ",visit,owner"), ("\n", "\r\n")]
)
def test_an_edited_table_is_not(tmp_path, edit):
    folder = shutil.copytree(STORED / "plan", tmp_path / "plan")
    (folder / "sites.csv").write_bytes((folder / "sites.csv").read_text().replace(*edit).encode())
    assert recognise(folder) == {"report": ["summary.json"]}


def test_a_queue_is_recognised_until_a_note_is_added(tmp_path):
    (tmp_path / "queue.csv").write_bytes(QUEUE.encode())
    assert recognise(tmp_path) == {"queue": ["queue.csv"]}
    (tmp_path / "queue.csv").write_bytes(QUEUE.replace("20,\n", "20,rang twice\n").encode())
    assert recognise(tmp_path) == {}
