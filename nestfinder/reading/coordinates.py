"""Positions as exports and people write them, to degrees in WGS 84."""

import math
import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from nestfinder.errors import InputError, OptionError
from nestfinder.reading.cells import each, extract, filled, number, numbers, typed, unit_in
from nestfinder.reading.vocabulary import fold, words
from nestfinder.schema import Bools, Floats, Reason

_PART = r"\d{1,3}(?:[.,]\d+)?"
_ANGLE = re.compile(
    rf"(?P<before>[a-z]*)\s*(?P<sign>[-+]?)\s*(?P<degrees>{_PART})"
    rf"(?:(?:\s*(?:°|d|deg|:)\s*|\s+)(?P<minutes>{_PART})"
    rf"(?:(?:\s*[':]\s*|\s+)(?P<seconds>{_PART})\s*(?:\"|'')?|\s*'?)|\s*(?:°|deg)?)"
    r"\s*(?P<after>[a-z]*)"
)
_MARKS = str.maketrans("º˚′’‘´″”“", "°°''''\"\"\"")
_DECIMAL = r"[-+−]?\d+[.,]\d+"
_LEAD = r"(?i)^(?:gps|geo|lat[a-z]*)?[\s:=(\[]*"
_PAIRS = (
    r"(?i)^(?:srid=\d+;)?point ?z? ?\( ?(?P<x>\S+) (?P<y>[^\s)]+)[^)]*\)$",
    rf"{_LEAD}(?P<y>{_DECIMAL})°?\s*[,;/ ]\s*(?:l[a-z]+[\s:=]*)?(?P<x>{_DECIMAL})°?"
    r"(?:(?: [-\d.]+){1,2}|[)\]]|\s*\(.*\))?$",
    rf"{_LEAD}(?P<y>\d[^a-z]*[NSZ])[,;/\s]*(?P<x>\d[^a-z]*[EWOL])[)\]]?$",
    rf"{_LEAD}(?P<x>\d[^a-z]*[EWOL])[,;/\s]*(?P<y>\d[^a-z]*[NSZ])[)\]]?$",
    rf"{_LEAD}(?P<y>[NSZ][^a-z]*?)[,;/\s]+(?P<x>[EWOL][^a-z]*?)[)\]]?$",
    rf"{_LEAD}(?P<y>[-\d]+[°º][^a-z]*?)[,;/]?\s+(?P<x>[-\d]+[°º][^a-z]*?)[)\]]?$",
)
_GRID_REFERENCE = re.compile(r"(?i)[HJNOSTW][A-Z] ?(\d{2,10}|\d{1,5} \d{1,5})")
#: The two squares of the Channel Islands, with their corners in UTM zone 30 on ED50.
_CHANNEL_ISLANDS = {"WV": (500_000, 5_400_000, 23030), "WA": (500_000, 5_500_000, 23030)}
#: How far outside the area that a CRS is meant for its users go, in degrees.
_CRS_MARGIN = 10


def angle(text: str, axis: str, o: str = "W") -> float:
    """Degrees from a number or from degrees, minutes and seconds. NaN for anything else.

    `axis` is "NS" or "EW", and `o` is the side that the letter O stands for.

    >>> angle("48°30'36\\"N", "NS"), angle("122.57 W", "EW"), angle("12 Main Street", "NS")
    (48.51, -122.57, nan)
    """
    if not math.isnan(value := number(text)):
        return value
    found = _ANGLE.fullmatch(typed(text.translate(_MARKS)))
    if found is None or (found["before"] and found["after"]):
        return math.nan
    parts = [number(part) for part in found.group("degrees", "minutes", "seconds") if part]
    letter = found["before"] or found["after"]
    side = o if letter == "o" else words("compass").get(letter)
    if letter and (side is None or side not in axis):
        return math.nan
    if any(part % 1 for part in parts[:-1]) or any(part >= 60 for part in parts[1:]):
        return math.nan
    if found["sign"] == "-" and side in ("N", "E"):
        return math.nan
    size = sum(part / 60**place for place, part in enumerate(parts))
    return -size if found["sign"] == "-" or side in ("S", "W") else size


def split_pairs(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The latitude and the longitude in each cell that holds both, as text."""
    both = pd.DataFrame({"y": None, "x": None}, range(len(cells)), dtype="str")
    texts = cells.str.replace("[\\s\xa0\u202f]+", " ", regex=True)
    for pattern in _PAIRS:
        if (left := both["y"].isna().to_numpy() & filled(texts)).any():
            both = both.fillna(extract(texts.where(left), pattern))
    y, x = (both[axis].set_axis(cells.index).rename(cells.name) for axis in "yx")
    return y, x


def is_grid_reference(text: str) -> bool:
    """Whether a text has the form of a British grid reference, such as TR 112 456."""
    return _GRID_REFERENCE.fullmatch(text) is not None


def split_positions(cells: pd.Series) -> tuple[pd.Series, pd.Series, Floats]:
    """The latitude and longitude in each cell as text, and any uncertainty in metres.

    A grid reference stands for its square's centre, and is uncertain as far as the corners.
    """
    y, x = split_pairs(cells)
    accuracy = extract(cells, r"^(?:-?[\d.]+ ){3}(?P<metres>[\d.]+)$")["metres"]
    uncertainty_m = each(accuracy, number)
    rows = ~filled(y) & each(cells.where(y.isna()), is_grid_reference, False)
    if rows.any():
        east, north, side_m, crs = each(cells[rows], _grid_square, (math.nan,) * 4).T
        for code in np.unique(crs[np.isfinite(crs)]):
            at = crs == code
            north[at], east[at] = from_crs(north[at], east[at], f"EPSG:{code:.0f}")
        y[rows], x[rows], uncertainty_m[rows] = north.astype(str), east.astype(str), side_m / 2**0.5
    return y, x, uncertainty_m


def _grid_square(text: str) -> tuple[float, float, float, float]:
    """The easting and northing of a square's centre, its side, and the EPSG code of its grid."""
    from osbng.bng_reference import BNGReference
    from osbng.errors import BNGReferenceError

    text = "".join(text.upper().split())
    east, north, code = _CHANNEL_ISLANDS.get(text[:2], (0, 0, 27700))
    try:
        square = BNGReference("SV" + text[2:] if east else text)
    except BNGReferenceError:
        return (math.nan,) * 4
    x, y = square.bng_to_xy(position="centre")
    return east + x, north + y, square.resolution_metres, code


def read_degrees(
    y: pd.Series, x: pd.Series, side_of_o: Callable[[], str | None] = lambda: None
) -> tuple[Floats, Floats]:
    """The numbers in a latitude and a longitude column, in range or not.

    `side_of_o` gives the side that the letter O stands for, if the table's language shows it.
    """
    with_o = []

    def parse_longitude(text: str) -> float:
        if not re.search(r"(?i)^o(?![a-z])|[^a-z]o$", text):
            return angle(text, "EW")
        with_o.append(text)
        return angle(text, "EW", side_of_o() or "W")

    latitude, longitude = numbers(y, partial(angle, axis="NS")), numbers(x, parse_longitude)
    if with_o and side_of_o() is None:
        lettered = x.isin(with_o).to_numpy()
        # Read as west, the lands that speak Dutch or German would lie in Britain or at sea.
        north, east = np.median(np.nan_to_num([latitude, -longitude])[:, lettered], axis=1)
        if 45.7 < north < 55.2 and (2.5 if north > 49.6 else 5.8) < east < 17.2:
            longitude[lettered] *= -1
    for cells, values, side in ((y, latitude, "S"), (x, longitude, "W")):
        if words("compass").get(fold(unit_in(str(cells.name)))) == side and not (values < 0).any():
            values *= -1
    if np.count_nonzero(longitude > 170) > len(longitude) / 2:
        longitude[(longitude > 180) & (longitude <= 360)] -= 360
    return latitude, longitude


def on_earth(latitude: Floats, longitude: Floats) -> Bools:
    """Which positions are in range, and not the 0, 0 of a device with no fix."""
    return (
        (np.abs(latitude) <= 90) & (np.abs(longitude) <= 180) & ((latitude != 0) | (longitude != 0))
    )


def faults(latitude: Floats, longitude: Floats, given: Bools) -> dict[Reason, Bools]:
    """The rows whose positions cannot be used, by reason. `given` rows have text for both."""
    bad = ~on_earth(latitude, longitude)
    lost = np.zeros(len(bad), dtype=bool)
    for values in (latitude[bad], longitude[bad]):
        lost[bad] |= (np.abs(values) >= 1000) & np.isfinite(values) & (values == np.round(values))
    return {
        Reason.NO_POSITION: ~given,
        Reason.UNREADABLE_POSITION: np.isnan(latitude) | np.isnan(longitude),
        Reason.ZERO_POSITION: (latitude == 0) & (longitude == 0),
        Reason.LOST_POINT: lost,
        Reason.OUT_OF_RANGE: bad,
    }


def refuse_misread(
    y: pd.Series, x: pd.Series, latitude: Floats, longitude: Floats, name: str
) -> None:
    """Stop where most of a table's positions are projected, or have their axes swapped."""
    good = on_earth(latitude, longitude)
    if good.sum() >= np.count_nonzero(filled(y) & filled(x)) / 2:
        return
    swapped = on_earth(*read_degrees(x, y))
    if np.count_nonzero(swapped & ~good) > good.sum():
        remedy = f'Add --column "latitude={x.name}" --column "longitude={y.name}".'
        raise InputError(
            f"{name}: latitude and longitude seem to be swapped, as the positions are valid only "
            f"the other way round. {remedy if x.name != y.name else 'Put the latitude first.'}"
        )
    large = (np.abs(latitude) > 180) & (np.abs(latitude) < 1e7) & (np.abs(longitude) > 180)
    if good.any():
        usual, size = np.median(np.abs(latitude[good])), np.abs(latitude[large])
        large[large] = np.abs(size / 10 ** np.round(np.log10(size / max(usual, 1))) - usual) > 2
    if large.sum() > good.sum():
        row = np.argmax(large)
        raise InputError(
            f"{name}, row {y.index[row]}: {x.iloc[row]} and {y.iloc[row]} are not degrees. If they "
            "are projected, name their system with --crs, such as --crs EPSG:31370. If a "
            "spreadsheet dropped their decimal points, export the file again."
        )


def from_crs(y: Floats, x: Floats, crs: str) -> tuple[Floats, Floats]:
    """Latitudes and longitudes from another system's coordinates, NaN far outside its area."""
    from pyproj import CRS, Transformer

    system = CRS(crs)
    longitude, latitude = Transformer.from_crs(system, 4326, always_xy=True).transform(x, y)
    inside = np.isfinite(latitude)
    if system.is_projected and (area := system.area_of_use):
        inside &= (area.south - _CRS_MARGIN < latitude) & (latitude < area.north + _CRS_MARGIN)
        if area.west < area.east:
            inside &= (area.west - _CRS_MARGIN < longitude) & (longitude < area.east + _CRS_MARGIN)
    return np.where(inside, latitude, np.nan), np.where(inside, longitude, np.nan)


def is_projected(crs: str) -> bool:
    """Whether a system's coordinates are lengths."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    try:
        system = CRS(crs)
        if system.is_projected or system.is_geographic:
            return system.is_projected
    except CRSError:
        pass
    raise OptionError(
        f"--crs is {crs!r}, which is no known system. Give a code, such as EPSG:31370."
    )
