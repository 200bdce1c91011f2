"""The sheet that crews fill in, and that reads straight back as input."""

import pandas as pd

from nestfinder.output.tables import csv_bytes

_PRINTED = ["site_id", "rank", "latitude", "longitude", "radius_m"]
_FOR_THE_CREW = ["outcome", "date", "detection", "nest_latitude", "nest_longitude", "removed"]


def field_sheet(sites: pd.DataFrame, species: str | None) -> bytes:
    """A row for each site, with blanks for what the crew finds."""
    sheet = sites.reindex(columns=_PRINTED).assign(species=species)
    return csv_bytes(sheet.reindex(columns=[*sheet.columns, *_FOR_THE_CREW]))
