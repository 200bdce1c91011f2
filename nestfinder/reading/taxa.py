"""Species names, and the one species that a plan is for."""

import re
from collections import Counter
from difflib import get_close_matches

import pandas as pd

from nestfinder.errors import OptionError
from nestfinder.reading.cells import among, each, labels
from nestfinder.reading.columns import Columns
from nestfinder.reading.vocabulary import fold, plain
from nestfinder.schema import Bools, Kind, Status
from nestfinder.species import HORNETS, preset

_BINOMIAL = re.compile(r"([a-z]+) (?:\([a-z]+\) )?([a-z]+(?:[aiox]|us|um|[eins]s|or))\b(?!.*\?)")
_AUTHORED = re.compile(r"([A-Z][a-z]+) ([a-z]{3,}) (?:[a-z. ]*\(?[A-Z][^?]*|[a-z]+)")
_ABOVE = ["Vespa", "Vespa sp", "Vespa spp", "Vespinae", "Vespidae", "Vespoidea", "Aculeata"]
_ABOVE += ["Apocrita", "Hymenoptera", "Insecta", "Hornet", "Hornets"]


def canonical(name: str, *, scientific: bool = False) -> str:
    """A species' name without author or subspecies. `scientific` says that it is Latin.

    >>> canonical("Frelon asiatique"), canonical("APIS MELLIFERA ligustica Spinola, 1806")
    ('Vespa velutina', 'Apis mellifera')
    """
    if hornet := preset(name):
        return hornet.name
    found = _BINOMIAL.match(plain(name))
    if found is None and (scientific or re.search(r"\d{4}", name)):
        found = _AUTHORED.fullmatch(name)
    return (" ".join(found.groups()) if found else plain(name).rstrip(".")).capitalize()


def read_species(
    columns: Columns, wanted: str | None, looked: Bools
) -> tuple[pd.Series, Counter[str]]:
    """Each row's species, and the species of the rows that go by the `wanted` name.

    `looked` marks traps and searches, whose "none" is no species.
    """
    named = columns.all("species") or [columns["species"]]
    first = named[0]
    for cells in named[1:]:
        first = first.astype("str").fillna(cells.astype("str"))
    scientific = bool(re.search("scien|taxon|latin|wissen|weten", fold(str(first.name))))
    species = labels(first, lambda name: canonical(name, scientific=scientific))
    if looked.any():
        species = species.mask(looked & among(columns.meanings(first, "outcome"), "nothing"))
    if (implied := columns.source.species) and "species" not in columns and not wanted:
        species = species.cat.set_categories([implied]).fillna(implied)
    matched: Counter[str] = Counter()
    if wanted is not None:
        key = fold(canonical(wanted))

        def is_wanted(name: str) -> bool:
            short = canonical(name, scientific=scientific)
            epithet = short.partition(" ")[2] if scientific or _BINOMIAL.match(plain(short)) else ""
            return key in (fold(short), fold(epithet), fold(name))

        for cells in named:
            matched.update(counts(species[each(cells, is_wanted, False)]))
    return species, matched


def asked_species(wanted: str, matched: Counter[str]) -> str:
    """The species that --species means, given the species of the rows that go by that name."""
    name = canonical(wanted)
    if preset(name) or name in matched:
        return name
    if len(matched) > 1:
        raise OptionError(f"--species {wanted} could mean {listed(matched)}. Give the full name.")
    if matched:
        return next(iter(matched))
    epithets = {hornet.name.split()[1]: hornet.name for hornet in HORNETS}
    for close in get_close_matches(plain(wanted).removeprefix("vespa "), epithets, 1, 0.8):
        raise OptionError(f'--species {wanted} is not known. Try --species "{epithets[close]}".')
    return name


def candidates(records: pd.DataFrame, in_scope: Bools) -> Counter[str]:
    """The species that a plan could be for: those confirmed, or failing that, those reported."""
    for status in (Status.CONFIRMED, Status.UNVERIFIED):
        if found := counts(records["species"][in_scope & among(records["status"], status)]):
            return found
    return Counter()


def of_species(records: pd.DataFrame, in_scope: Bools, species: str) -> tuple[Bools, Bools]:
    """The rows that are of another species, and those that name none where it matters.

    In a file that confirms this species alone, a blank means this species, and a rejected report
    is a mistaken report of it, whatever the insect turned out to be. An open report that is
    named no closer than a group that hornets belong to may be one.
    """
    named = records["species"].notna().to_numpy()
    other = named & ~among(records["species"], species)
    confirmed = among(records["status"], Status.CONFIRMED)
    mixed = among(records["file"], *records["file"][other & confirmed & in_scope].unique())
    other &= mixed | ~among(records["status"], Status.REJECTED)
    if preset(species):
        other &= ~(among(records["status"], Status.UNVERIFIED) & among(records["species"], *_ABOVE))
    return other, mixed & ~named & among(records["kind"], Kind.SIGHTING, Kind.NEST)


def counts(column: pd.Series) -> Counter[str]:
    """How often each value occurs."""
    return Counter({str(value): int(n) for value, n in column.value_counts().items() if n})


def listed(found: Counter[str], most: int = 12) -> str:
    """Values with their counts, commonest first. Hornets are never among those left out."""
    ranked = sorted(found, key=lambda value: (-found[value], value))
    hornets = [hornet.name for hornet in HORNETS]
    shown = [value for place, value in enumerate(ranked) if place < most or value in hornets]
    rest = f", and {len(found) - len(shown):,} more" if len(found) > len(shown) else ""
    printable = (re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", value)[:60] for value in shown)
    return ", ".join(f"{p} ({found[v]:,})" for p, v in zip(printable, shown, strict=True)) + rest
