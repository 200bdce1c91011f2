from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import nestfinder
from nestfinder import InputError
from nestfinder.schema import Reason


@pytest.mark.filterwarnings("ignore")
def test_no_file_of_a_plan_is_evidence(tmp_path):
    spread = np.random.default_rng(0).normal(0, 0.003, (2, 30))
    table = pd.DataFrame({"lat": 50.9 + spread[0], "lon": 4.4 + spread[1], "date": "2024-08-13"})
    nest = table[:1].assign(lat=50.95, kind="nest", removed="no")
    nestfinder.locate([table, nest], k=2, gpkg=True).save(tmp_path)
    read = set()
    for path in tmp_path.iterdir():
        with suppress(InputError):
            assert not nestfinder.read(path)["used"].any(), path.name
            read.add(path.suffix)
    assert {".csv", ".geojson", ".gpx", ".kml"} <= read


def test_a_crews_own_waypoints_beside_the_plans_are_read(write, fates):
    text = """<gpx version="1.1" creator="a GPS" xmlns="http://www.topografix.com/GPX/1/1">
        <wpt lat="50.9" lon="4.4"><name>Site 1</name><desc>S-DP79N</desc></wpt>
        <wpt lat="50.91" lon="4.4"><name>By the ivy</name></wpt></gpx>"""
    assert fates(nestfinder.read(write(text, "day.gpx"))) == [Reason.OWN_OUTPUT, "used"]


def test_a_list_of_traps_to_set_is_no_evidence(read, fates):
    assert fates(read("rank,trap_id,latitude,longitude\n1,T1,50.9,4.4")) == [Reason.OWN_OUTPUT]
