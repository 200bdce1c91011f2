"""The sheet that crews fill in, and that reads straight back as input."""

import pandas as pd

from nestfinder.analysis.results import Results
from nestfinder.output.language import N_
from nestfinder.output.messages.places import places
from nestfinder.output.messages.sites import last_visit

#: For each job, what a crew may write as its outcome, in any language, and what that means.
OUTCOMES = {
    "search": {
        "nothing": N_("searched, no nest"),
        "hornets seen": N_("hornets, but no nest"),
        "nest": N_("nest found, still standing"),
        "destroyed": N_("nest destroyed"),
        "no access": N_("could not get in"),
    },
    "destroy": {
        "destroyed": N_("nest destroyed"),
        "nest": N_("nest found, still standing"),
        "no access": N_("could not get in"),
    },
}
#: The columns for the crew to fill in.
PROMPTS = {
    "outcome": N_("What came of the job. Leave it blank if you did not go."),
    "date": N_("The day of the visit."),
    "detection": N_(
        "If you found nothing: the chance that you would have seen a nest, from 0 to 1."
    ),
    "nest_latitude": N_("If you found a nest: its latitude."),
    "nest_longitude": N_("If you found a nest: its longitude."),
    "removed": N_("The day on which the nest was destroyed, if that was later."),
    "crew": N_("Who went."),
    "hours": N_("The hours spent on the spot."),
}
_COLUMNS = ["site_id", "rank", "latitude", "longitude", "radius_m", "species", *PROMPTS]
_COLUMNS += ["job", "day", "stop", "place", "note", "planned"]


def field_sheet(results: Results) -> pd.DataFrame:
    """A row for each planned site, then each standing nest, then each site beyond the budget."""
    sites, k = pd.DataFrame(results.candidates).assign(job="search"), results.options.k
    sheet = pd.concat(
        [sites[:k], results.nests.assign(job="destroy"), sites[k:]], ignore_index=True
    )
    if results.rounds is not None:
        days = results.rounds.jobs[["site_id", "crew", "day", "stop"]]
        sheet = sheet.merge(days, how="left", on="site_id")
    sheet = sheet.assign(
        date=None,
        species=results.summary["species"],
        place=places(sheet["latitude"], sheet["longitude"]),
        note=[last_visit(job) or None for job in sheet.itertuples()],
        planned=results.summary["date"],
    ).reindex(columns=_COLUMNS)
    whole = dict.fromkeys(["rank", "day", "stop"], "Int64")
    return sheet.astype(whole).round({"latitude": 6, "longitude": 6})
