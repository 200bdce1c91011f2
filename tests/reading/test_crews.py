import geopandas as gpd
import pandas as pd
import pytest

from nestfinder import InputError
from nestfinder.options import ReadOptions
from nestfinder.reading.crews import read_crews

CREWS = pd.DataFrame(
    {"name": ["Équipe 1", "2"], "latitude": [51.05, 50.9], "longitude": [3.72, 4.1]}
).assign(days=[5, 3], hours=[7.5, 8.0])


@pytest.mark.parametrize(
    "text",
    [
        "name,latitude,longitude,days,hours\nÉquipe 1,51.05,3.72,5,7.5\n2,50.9,4.1,3,8\n",
        "Week 34\n\nPloeg;Lat;Lon;Dagen;Uren per dag\n"
        "Équipe 1 ;51,05;3,72;5;7,5\n2;50,9;4,1;3,0;8\n;;;;\n",
        "Crew name\tDepot latitude\tDepot longitude\tDays per week\tHours per day\n"
        "Équipe 1\t51°3'N\t3.72\t5 days\t7:30\n2\t50.9\t4.1\t3\t8 h\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_table_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "crews.csv").write_text(text, encoding)
    pd.testing.assert_frame_equal(read_crews(tmp_path / "crews.csv", ReadOptions()), CREWS)


def test_a_workbook_a_geodataframe_and_projected_depots(tmp_path):
    CREWS.to_excel(tmp_path / "crews.xlsx", index=False)
    points = gpd.points_from_xy(CREWS["longitude"], CREWS["latitude"], crs=4326).to_crs(31370)
    bare = CREWS.drop(columns=["latitude", "longitude"])
    for source in (
        tmp_path / "crews.xlsx",
        gpd.GeoDataFrame(bare, geometry=points),
        bare.assign(x=points.x, y=points.y),
    ):
        pd.testing.assert_frame_equal(read_crews(source, ReadOptions(crs="EPSG:31370")), CREWS)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (CREWS.assign(latitude=[51, None]), "row 2: crew '2' has no depot"),
        (CREWS.assign(latitude=[0, 51], longitude=[0, 4]), "row 1: .* has no depot"),
        (CREWS.drop(columns=["latitude", "longitude"]), "depot"),
        (CREWS.assign(name=["North", " north"]), "'north' has the name of an earlier crew"),
        (CREWS.assign(name=["North", None]), "has no name"),
        (CREWS.assign(days=[2.5, 1]), "whole number of days"),
        (CREWS.assign(days=[0, 1]), "whole number of days"),
        (CREWS.assign(hours=[40, 8]), "hours of one day"),
        (CREWS.assign(hours=["long", "8"]), "hours of one day"),
        (CREWS.drop(columns="hours"), "no column for each crew's hours"),
        (CREWS[:0], "crew"),
        (3, "Give a path or a DataFrame"),
    ],
)
def test_a_slip_is_named(table, cause):
    with pytest.raises(InputError, match=cause):
        read_crews(table, ReadOptions())
