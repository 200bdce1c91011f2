"""Every option, declared once: a field here is both a keyword of the API and a command's flag."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from difflib import get_close_matches
from inspect import Parameter, signature
from pathlib import Path
from typing import Any, Self, TypeVar

from nestfinder.errors import OptionError
from nestfinder.parsers import (
    Parser,
    day,
    number,
    one_of,
    pairs,
    path,
    path_or_data,
    paths,
    position,
    switch,
    words,
)

F = TypeVar("F", bound=Callable[..., Any])

MAX_BUDGET = 1000
MAX_TRAPS = 10_000
LANGUAGES = ("en", "fr", "nl", "de", "es")


def option(default: Any, usage: str, text: str, parse: Parser = str) -> Any:
    """Declare an option. `usage` is its flag, then the name of its value, then `...` if it repeats.

    `parse` takes what a user typed or passed. Its ValueError says what the value must be.
    """
    return field(default=default, metadata={"usage": usage, "help": text, "parse": parse})


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options, checked and put into one form when it is made."""

    def __post_init__(self) -> None:
        for spec in fields(self):
            value = getattr(self, spec.name)
            try:
                parsed = spec.default if value is None else spec.metadata["parse"](value)
            except (ValueError, TypeError) as error:
                flag = spec.metadata["usage"].split()[0]
                wanted = error if isinstance(error, ValueError) else "of another type"
                raise OptionError(f"{flag} is {value!r}, but it must be {wanted}.") from None
            object.__setattr__(self, spec.name, parsed)

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """The options that a user's keywords ask for."""
        known = [spec.name for spec in fields(cls)]
        for name in sorted(keywords.keys() - known):
            choices = get_close_matches(name, known) or known
            raise OptionError(f"There is no option {name!r}. Use one of: {', '.join(choices)}.")
        return cls(**keywords)


def takes(group: type[Options]) -> Callable[[F], F]:
    """Show a group's options in the signature of a function that takes them as `**options`."""

    def decorate(function: F) -> F:
        own = signature(function)
        kept = [p for p in own.parameters.values() if p.kind is not Parameter.VAR_KEYWORD]
        added = [
            Parameter(f.name, Parameter.KEYWORD_ONLY, default=f.default) for f in fields(group)
        ]
        function.__signature__ = own.replace(parameters=kept + added)  # type: ignore[attr-defined]
        return function

    return decorate


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    """Which rows to read, and how."""

    species: str | None = option(
        None, "--species NAME", "Keep this species, or declare it for a file that names none."
    )
    as_of: date | None = option(None, "--as-of DATE", "Use only what was known on this day.", day)
    crs: str | None = option(
        None, "--crs CRS", "The system of projected coordinates, such as EPSG:31370."
    )
    columns: Sequence[tuple[str, str]] = option(
        (), "--column ROLE=NAME ...", "Say which column has a role, such as latitude=Y.", pairs
    )
    where: Sequence[tuple[str, str]] = option(
        (), "--where COLUMN=VALUE ...", "Keep only the rows with this value.", pairs
    )
    kind: str | None = option(
        None,
        "--kind KIND",
        "What the rows are, in a file that does not say.",
        one_of("sighting", "nest", "flight", "trap", "search"),
    )
    confirmed: Sequence[str] = option(
        (), "--confirmed VALUE ...", "Count this status as confirmed.", words
    )
    date_order: str | None = option(
        None,
        "--date-order ORDER",
        "dmy or mdy, for dates such as 03/04/2024 that nothing settles.",
        one_of("dmy", "mdy"),
    )
    magnetic: bool = option(False, "--magnetic", "Bearings are magnetic, not true.", switch)
    private_coordinates: bool = option(
        False, "--private-coordinates", "Use a source's private, unobscured positions.", switch
    )
    show: Sequence[str] = option(
        (), "--show COLUMN ...", "Add this column to the map's popups.", words
    )


@dataclass(frozen=True, kw_only=True)
class ModelOptions(ReadOptions):
    """What the nest surface rests on."""

    range_m: float | None = option(
        None,
        "--range METRES",
        "A forager's mean distance from its nest, in place of the species' own.",
        number(20, 20_000),
    )
    covariates: Sequence[Path] = option(
        (), "--covariate RASTER ...", "A raster, such as population, whose effect is learnt.", paths
    )
    seed: int = option(
        0, "--seed N", "Seeds every random choice.", number(0, 2**32 - 1, whole=True)
    )


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(Options):
    """How sightings are grouped."""

    k: int = option(
        5, "-k N", "The survey budget: sites to search.", number(1, MAX_BUDGET, whole=True)
    )
    init: str = option(
        "k-means++",
        "--init NAME",
        "How k-means starts: k-means++, random, farthest-first or farthest-from-mean.",
        one_of("k-means++", "random", "farthest-first", "farthest-from-mean"),
    )
    restarts: int | None = option(
        None, "--restarts N", "How many times k-means starts again.", number(1, 10_000, whole=True)
    )
    max_iter: int = option(
        300, "--max-iter N", "The iteration limit.", number(1, 100_000, whole=True)
    )
    metric: str = option(
        "euclidean",
        "--metric NAME",
        "euclidean, manhattan or chebyshev, where the method allows it.",
        one_of("euclidean", "manhattan", "chebyshev"),
    )
    drop_outliers: bool = option(
        False, "--drop-outliers", "Exclude isolated sightings before clustering.", switch
    )


@dataclass(frozen=True, kw_only=True)
class LanguageOptions(Options):
    """Who reads a page."""

    language: str = option(
        "en", "--language CODE", f"The pages' language: {', '.join(LANGUAGES)}.", one_of(*LANGUAGES)
    )


@dataclass(frozen=True, kw_only=True)
class PageOptions(LanguageOptions):
    """What a page with a map shows."""

    tiles: str | None = option(
        None, "--tiles URL", "Background tiles: a URL with {z}, {x} and {y}, or none."
    )
    basemap: Any = option(
        None, "--basemap FILE", "A GIS file of coastline or roads, for work offline.", path_or_data
    )
    exact_points: bool = option(
        False, "--exact-points", "Show rejected and unverified reports at their positions.", switch
    )


@dataclass(frozen=True, kw_only=True)
class GroundOptions(ModelOptions):
    """Where sites may go."""

    radius_m: float = option(
        500.0, "--radius METRES", "The radius that a crew searches.", number(10, 20_000)
    )
    area: Any = option(None, "--area FILE", "Keep sites inside this file's polygons.", path_or_data)
    min_separation_m: float = option(
        0.0, "--min-separation METRES", "Keep sites this far apart.", number(0, 1_000_000)
    )


@dataclass(frozen=True, kw_only=True)
class SiteOptions(ClusterOptions, GroundOptions):
    """How many sites there are, and where they may go."""


@dataclass(frozen=True, kw_only=True)
class MethodOptions(SiteOptions):
    """How sites are chosen."""

    method: str = option(
        "forage", "--method NAME", "forage, kmeans, or another that `compare` lists.", str.lower
    )


@dataclass(frozen=True, kw_only=True)
class CrewOptions(Options):
    """Who does the week's work, and how long it takes."""

    crews: Any = option(
        None,
        "--crews FILE",
        "A table of crews: name, latitude, longitude, days, hours. Without -k, fill their week.",
        path_or_data,
    )
    search_hours: float = option(
        3.0, "--search-hours HOURS", "The time to search one site.", number(0.1, 24)
    )
    removal_hours: float = option(
        1.5, "--removal-hours HOURS", "The time to destroy one nest.", number(0.1, 24)
    )
    speed_kmh: float = option(
        30.0, "--speed KMH", "A crew's speed, in straight lines.", number(1, 300)
    )


@dataclass(frozen=True, kw_only=True)
class PlanOptions(CrewOptions, PageOptions, MethodOptions):
    """The options of `report` and `locate`."""

    start: tuple[float, float] | None = option(
        None, "--start LAT,LON", "Where the crew sets out from.", position
    )
    geotiff: bool = option(False, "--geotiff", "Also write the surface as surface.tif.", switch)
    since: Path | None = option(
        None,
        "--since DIR",
        "The report to compare with, if not the one in the output folder.",
        path,
    )
    public: bool = option(False, "--public", "Also write public.html, a map for a website.", switch)
    gpkg: bool = option(False, "--gpkg", "Also write every layer into plan.gpkg.", switch)


@dataclass(frozen=True, kw_only=True)
class TrapOptions(PageOptions, GroundOptions):
    """The options of `traps`."""

    n: int = option(100, "-n N", "Traps to place.", number(1, MAX_TRAPS, whole=True))
    radius_m: float = option(
        500.0, "--radius METRES", "The radius that a trap covers.", number(10, 20_000)
    )
    area: Any = option(None, "--area FILE", "Keep traps inside this file's polygons.", path_or_data)
    min_separation_m: float = option(
        0.0, "--min-separation METRES", "Keep traps this far apart.", number(0, 1_000_000)
    )


@dataclass(frozen=True, kw_only=True)
class StatusOptions(LanguageOptions, ModelOptions):
    """The options of `status`."""

    area: Any = option(None, "--area FILE", "Judge only this file's polygons.", path_or_data)
    by: Any = option(
        None, "--by AREAS", "Also give the table for each polygon in this GIS file.", path_or_data
    )


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(Options):
    """Which later nests count."""

    until: date | None = option(
        None, "--until DATE", "Count nests found up to this day, not the season's end.", day
    )


@dataclass(frozen=True, kw_only=True)
class BacktestOptions(LanguageOptions, ScoreOptions, MethodOptions):
    """The options of `backtest`."""

    sightings_only: bool = option(
        False, "--sightings-only", "Plan without the nests that were known by then.", switch
    )


@dataclass(frozen=True, kw_only=True)
class CompareOptions(LanguageOptions, ScoreOptions, SiteOptions):
    """The options of `compare`."""

    methods: Sequence[str] = option((), "--method NAME ...", "Compare only these methods.", words)
    labels: str | None = option(None, "--labels COLUMN", "A column of reference clusters.")
    jobs: int | None = option(
        None, "--jobs N", "Processes to use, in place of one a core.", number(1, 256, whole=True)
    )


@dataclass(frozen=True, kw_only=True)
class TriageOptions(PageOptions, ModelOptions):
    """The options of `triage`."""

    photos: Path | None = option(None, "--photos DIR", "The folder of the reports' photos.", path)
    attachments: Path | None = option(
        None, "--attachments FILE", "A table of report ids and photo file names.", path
    )
    photo_model: str = option(
        "google/siglip2-base-patch16-224",
        "--photo-model NAME",
        "The image model: a name on Hugging Face, or a folder.",
    )
    thumbnails: bool = option(False, "--thumbnails", "Put small photos into the page.", switch)


@dataclass(frozen=True, kw_only=True)
class SimulateOptions(Options):
    """The options of `simulate`."""

    nests: int = option(8, "--nests N", "Nests to plant.", number(1, 100_000, whole=True))
    sightings: int = option(
        120, "--sightings N", "Confirmed sightings.", number(1, 5_000_000, whole=True)
    )
    mistaken: int = option(
        1800, "--mistaken N", "Reports of other insects.", number(0, 5_000_000, whole=True)
    )
    species: str = option("Vespa velutina", "--species NAME", "The hornet to simulate.")
    centre: tuple[float, float] = option(
        (48.885, -122.43), "--centre LAT,LON", "The middle of the outbreak.", position
    )
    side_m: float = option(
        20_000.0, "--side METRES", "The side of the square it covers.", number(1000, 1_000_000)
    )
    seed: int = option(0, "--seed N", "Seeds the outbreak.", number(0, 2**32 - 1, whole=True))
