"""What the name of a file, sheet, layer or folder says of the rows in it."""

import re
from dataclasses import dataclass

from nestfinder.reading.vocabulary import UNKNOWN, meaning
from nestfinder.schema import Kind, Status

#: The kind of a title that names two, or says what its rows are not.
DOUBTFUL = "doubtful"
#: The kind of a title that names places of other things than hornets.
PLACES = "places"


@dataclass(frozen=True)
class Title:
    """A title's kind, its status, and whether its nests stand. Each is None where it is silent."""

    kind: str | None = None
    status: str | None = None
    standing: bool | None = None


def read_title(names: tuple[str, ...]) -> Title:
    """Read a table's names, outermost first. An inner name overrules an outer one.

    >>> read_title(("Hornets 2025", "Nests not destroyed"))
    Title(kind='nest', status=None, standing=True)
    >>> read_title(("sightings_and_nests", "Not confirmed"))
    Title(kind='doubtful', status='unverified', standing=None)
    """
    kind = status = standing = None
    for name in names:
        senses = _senses(name)
        if kinds := senses & {*Kind, PLACES}:
            several = len(kinds) > 1 or "negation" in senses
            kind = DOUBTFUL if several else kinds.pop()
            kind = Kind.SIGHTING.value if several and not kinds & {"nest", "trap"} else kind
        elif (whole := meaning(name, "kind")) in (Kind.FLIGHT, Kind.SEARCH):
            kind = whole
        if statuses := senses & set(Status):
            status = statuses.pop() if len(statuses) == 1 else Status.UNVERIFIED.value
        if len(fates := senses & {"destroyed", "standing", "no"}) == 1:
            standing = fates != {"destroyed"}
    return Title(kind, status, standing)


def _senses(name: str) -> set[str]:
    """What the words of a name mean, with phrases of three or two words read before single ones."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    senses = set()
    while words:
        phrases = ((n, " ".join(words[:n])) for n in (3, 2, 1) if n <= len(words))
        found = ((n, meaning(text, "title", "status", "removed")) for n, text in phrases)
        length, sense = next(((n, sense) for n, sense in found if sense != UNKNOWN), (1, UNKNOWN))
        senses |= {sense, meaning(words[0], "title")} - ({"negation"} if length > 1 else set())
        del words[:length]
    return senses
