"""A plan's sites, nests, bait stations and routes, as `gps` takes them."""

from itertools import groupby
from operator import attrgetter

import pandas as pd

from nestfinder.analysis.results import Results
from nestfinder.output.language import _, day
from nestfinder.output.messages.sites import last_visit, site_facts


def waypoints(results: Results) -> pd.DataFrame:
    """The sites, then the standing nests, then the bait stations, each with its job's site_id."""
    rows = []
    for site in results.sites.itertuples():
        text = ". ".join(map(": ".join, site_facts(site))) + "."
        rows.append((site, site.site_id, "site", _("Site {rank}", rank=str(site.rank)), text))
    for nest in results.nests.itertuples():
        name = _("Nest {id}", id=nest.site_id)
        text = (
            _("To destroy.")
            if pd.isna(nest.date)
            else _("To destroy. Found on {day}.", day=day(nest.date))
        )
        rows.append((nest, nest.site_id, "nest", name, f"{text} {last_visit(nest)}".strip()))
    for station in results.stations.merge(results.sites[["rank", "site_id"]]).itertuples():
        name = _("Bait {rank}.{order}", rank=str(station.rank), order=station.order)
        text = _("Bait station {order} for site {id}.", order=station.order, id=station.site_id)
        rows.append((station, station.site_id, "bait station", name, text))
    return pd.DataFrame(
        [(at.latitude, at.longitude, *texts) for at, *texts in rows],
        columns=["latitude", "longitude", "site_id", "type", "name", "description"],
    )


def routes(results: Results) -> pd.DataFrame:
    """The single route, if there is one, and each crew's days from its depot and back.

    Besides what `gps` takes, a stop has its crew and day.
    """

    def site(rank: int) -> str:
        return _("Site {rank}", rank=str(rank))

    stops = [
        (None, None, _("Visiting order"), _("Start") if pd.isna(at.rank) else site(at.rank), at)
        for at in results.route.itertuples()
    ]
    if (rounds := results.rounds) is not None:
        names = dict(zip(results.sites["site_id"], map(site, results.sites["rank"]), strict=True))
        depots = {crew.name: crew for crew in rounds.crews.itertuples()}
        for (crew, number), jobs in groupby(rounds.jobs.itertuples(), attrgetter("crew", "day")):
            title, depot = _("{crew}, day {day}", crew=crew, day=number), (_("Depot"), depots[crew])
            visits = [(names.get(at.site_id) or _("Nest {id}", id=at.site_id), at) for at in jobs]
            stops += [(crew, number, title, *stop) for stop in (depot, *visits, depot)]
    return pd.DataFrame(
        [(*texts, at.latitude, at.longitude) for *texts, at in stops],
        columns=["crew", "day", "route", "name", "latitude", "longitude"],
    )
