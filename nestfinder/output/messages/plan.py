"""A plan's notes and summary in words."""

from typing import Any

from babel.lists import format_list

from nestfinder.output.language import N_, _, locale, ngettext
from nestfinder.output.messages import reading
from nestfinder.schema import Note

NOTES = {
    "no_forager": N_(
        "This plan is weak: no forager has been recorded this season. It rests on known "
        "nests, spring queens or earlier seasons, which say only roughly where nests are."
    ),
    "no_ground": N_("no other ground is worth a search{within}"),
    "no_cluster": N_("{method} found no cluster{within}. Try --method forage, or a longer --range"),
    "no_more_clusters": N_(
        "{method} found no more clusters{within}. Try --method forage, or a longer --range"
    ),
    "other_seasons": N_(
        "{n} of the records used are from spring or from another season. They mark "
        "likely ground only, because queens move and colonies die in winter."
    ),
    "later_nests": N_(
        "Nests reported up to {day} count as found already. For the plan as it stood on its own "
        "date, give that date as --as-of."
    ),
    "winter": N_(
        "The plan's date is in winter, when these colonies are dead. For the coming season, "
        "give --as-of a day in it."
    ),
    "dense": N_(
        "Most records lie where nests are too many to tell apart, so a site there marks rich "
        "ground and not one nest."
    ),
    "range_given": N_("Set by --range."),
    "range_of_species": N_("The species' {m} m, adjusted to these records. {source}"),
    "range_unknown": N_(
        "No range is known for this species, so the range was learnt from the data."
    ),
    "species_unknown": N_("No species is stated, so the range was learnt from the data."),
}


def worded(summary: dict[str, Any]) -> dict[str, Any]:
    """A plan's summary with its notes as sentences. In English, this is summary.json."""
    notes = [*map(sentence, summary["notes"]), *reading.notes(summary["reading_notes"])]
    plain = {key: value for key, value in summary.items() if key != "reading_notes"}
    return plain | {"range_source": sentence(summary["range_source"]), "notes": notes}


def sentence(note: Note) -> str:
    """One of a plan's notes."""
    match note:
        case Note("few_sites", {"n": n, "k": k, "why": why}):
            return ngettext(
                "There is {n} site, not {k}: {why}.",
                "There are {n} sites, not {k}: {why}.",
                n,
                k=k,
                why=sentence(why),
            )
        case Note("few_places", {"n": n}):
            return ngettext(
                "the records come from only {n} distinct place",
                "the records come from only {n} distinct places",
                n,
            )
        case Note("range_learnt", {"why": why, "m": m}):
            return _("{why}: {m} m.", why=sentence(why).rstrip("."), m=m)
        case Note("range_of_species", {"m": m, "source": source}):
            return _(NOTES[note.code], m=m, source=_(source))
        case Note(code, {"limits": limits, "method": method}):
            within = _("within the limits of {flags}", flags=format_list(limits, locale=locale()))
            within = f" {within}" if limits else ""
            return _(NOTES[code], method=method, within=within)
    return _(NOTES[note.code], **note.values)
