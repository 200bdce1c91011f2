"""Who goes where on which day: a team orienteering problem with several depots, solved by PyVRP.

Every search is stopped by its iterations, never by the clock, so the same input gives the same
rounds. Times are whole seconds.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyvrp
from pyvrp.search import NeighbourhoodParams, PerturbationParams
from pyvrp.stop import MaxIterations

from nestfinder.schema import Bools, Floats, Ints

#: A second of travel costs 1, so next to the best search's prize travel only breaks ties.
BEST_PRIZE = 10**7
ITERATIONS = 5000


@dataclass(frozen=True)
class Week:
    """The crews and the jobs that they could do."""

    #: Between all places: each crew's depot, and then each job.
    travel_s: Ints
    #: For each crew, its number of days and the length of one.
    days: Ints
    day_s: Ints
    #: For each job, its time on the spot, its expected nests, and whether it outranks all searches.
    work_s: Ints
    gain: Floats
    urgent: Bools

    @property
    def reachable(self) -> Bools:
        """For each crew and job, whether a day is long enough for that job alone."""
        crews = len(self.days)
        return 2 * self.travel_s[:crews, crews:] + self.work_s <= self.day_s[:, None]

    def only(self, crews: Ints, jobs: Ints) -> "Week":
        """The same week with some of its crews and jobs."""
        places = np.append(crews, len(self.days) + jobs)
        return Week(
            self.travel_s[np.ix_(places, places)],
            self.days[crews],
            self.day_s[crews],
            self.work_s[jobs],
            self.gain[jobs],
            self.urgent[jobs],
        )


#: A crew's number, and the numbers of one day's jobs in the order of visits.
Day = tuple[int, list[int]]


def schedule(week: Week, *, seed: int = 0, iterations: int = ITERATIONS) -> list[Day]:
    """The days that do the most urgent jobs and, after that, have the greatest sum of gains.

    Each starts and ends at its crew's depot, within its hours. The result is never worse than
    `fill_in_order`. It lists each crew's days in turn, the most pressing first.
    """
    days = fill_in_order(week)
    if days:
        days = _improve(week, days, seed, min(iterations, 50 * len(week.gain)))

    def pressing(day: Day) -> tuple[int, int, float]:
        return day[0], -week.urgent[day[1]].sum(), -week.gain[day[1]].sum()

    return [(crew, _urgent_first(week, jobs)) for crew, jobs in sorted(days, key=pressing)]


def fill_in_order(week: Week) -> list[Day]:
    """Take the urgent jobs and then the others by gain, and put each where it adds least travel."""
    crews = len(week.days)
    crew_of_day = np.repeat(np.arange(crews), week.days)
    spare_s = week.day_s[crew_of_day]
    # Every leg of every day: the day, and the places at its two ends.
    day, start, end = np.arange(len(crew_of_day)), crew_of_day.copy(), crew_of_day.copy()
    for job in np.lexsort((-week.gain, ~week.urgent)):
        place = crews + job
        detour_s = (
            week.travel_s[start, place] + week.travel_s[place, end] - week.travel_s[start, end]
        )
        fitting = np.flatnonzero(detour_s + week.work_s[job] <= spare_s[day])
        if len(fitting):
            leg = fitting[detour_s[fitting].argmin()]
            spare_s[day[leg]] -= detour_s[leg] + week.work_s[job]
            day = np.insert(day, leg, day[leg])
            start, end = np.insert(start, leg + 1, place), np.insert(end, leg, place)
    jobs = [(end[day == one][:-1] - crews).tolist() for one in range(len(crew_of_day))]
    return [(int(crew), some) for crew, some in zip(crew_of_day, jobs, strict=True) if some]


def one_more_day(week: Week, days: list[Day], *, seed: int = 0) -> Day | None:
    """The best further day for any one crew, from the jobs that these days leave undone."""
    undone = np.ones(len(week.gain), dtype=bool)
    undone[[job for _, jobs in days for job in jobs]] = False
    crews = len(week.days)
    alike = np.column_stack([week.day_s, week.travel_s[:crews, crews:]])
    offers = []
    for crew in np.sort(np.unique(alike, axis=0, return_index=True)[1]):
        left = np.flatnonzero(undone & week.reachable[crew])
        alone = replace(week.only(np.array([crew]), left), days=np.array([1]))
        offers += [
            (int(crew), left[jobs].tolist())
            for _, jobs in schedule(alone, seed=seed, iterations=30)
        ]
    return max(
        offers, key=lambda day: (week.urgent[day[1]].sum(), week.gain[day[1]].sum()), default=None
    )


def shortest_path(distance_m: Floats) -> Ints:
    """A short path from the first place through all the others, with no return.

    >>> x = np.array([0, 5, 1, 9])
    >>> shortest_path(abs(x[:, None] - x)).tolist()
    [0, 2, 1, 3]
    """
    places = len(distance_m)
    if places < 3:
        return np.arange(places)
    metres = np.rint(distance_m).astype(np.int64)
    metres[:, 0] = 0
    clients = [pyvrp.Client(place) for place in range(1, places)]
    data = _problem(metres, clients, 1, [pyvrp.VehicleType()])
    params = pyvrp.SolveParams(
        ils=pyvrp.IteratedLocalSearchParams(history_length=1),
        neighbourhood=NeighbourhoodParams(num_neighbours=12),
    )
    first = pyvrp.Solution(data, [(_nearest_first(distance_m)[1:] - 1).tolist()])
    stop = MaxIterations(min(10 * places, 150))
    best = pyvrp.solve(data, stop, collect_stats=False, params=params, initial_solution=first).best
    return np.append(0, 1 + np.array(_jobs(best.routes()[0])))


def _nearest_first(distance_m: Floats) -> Ints:
    path, left = [0], np.arange(1, len(distance_m))
    while len(left):
        path.append(left[distance_m[path[-1], left].argmin()])
        left = left[left != path[-1]]
    return np.array(path)


def _improve(week: Week, days: list[Day], seed: int, iterations: int) -> list[Day]:
    crews = len(week.days)
    # Every job is worth more than a day's travel, so that no time is left idle to save driving.
    prizes = week.day_s.max() + BEST_PRIZE * week.gain / max(week.gain.max(), 1e-12)
    urgent_prize = np.sort(prizes)[-3 * sum(len(jobs) for _, jobs in days) :].sum() + BEST_PRIZE
    prizes = np.where(week.urgent, urgent_prize, prizes).astype(np.int64)
    clients = [
        pyvrp.Client(crews + job, service_duration=work_s, prize=prize, required=False)
        for job, (work_s, prize) in enumerate(zip(week.work_s, prizes, strict=True))
    ]
    shifts = [
        pyvrp.VehicleType(number, start_depot=crew, end_depot=crew, shift_duration=day_s)
        for crew, (number, day_s) in enumerate(zip(week.days, week.day_s, strict=True))
    ]
    data = _problem(week.travel_s, clients, crews, shifts)
    first = pyvrp.Solution(data, [pyvrp.Route(data, jobs, crew) for crew, jobs in days])
    # One second of overtime costs more than any job earns.
    overtime = 2.0 * prizes.max()
    params = pyvrp.SolveParams(
        ils=pyvrp.IteratedLocalSearchParams(history_length=20),
        penalty=pyvrp.PenaltyParams(min_penalty=overtime, max_penalty=overtime),
        neighbourhood=NeighbourhoodParams(num_neighbours=30),
        perturbation=PerturbationParams(1, 10),
    )
    best = pyvrp.solve(
        data,
        MaxIterations(iterations),
        seed,
        collect_stats=False,
        params=params,
        initial_solution=first,
    ).best
    return [(route.vehicle_type(), _jobs(route)) for route in best.routes()]


def _problem(
    costs: Ints, clients: list[pyvrp.Client], depots: int, shifts: list[pyvrp.VehicleType]
) -> pyvrp.ProblemData:
    """PyVRP works from the matrix alone, so the places need no coordinates."""
    places = [pyvrp.Location(0, 0)] * len(costs)
    starts = [pyvrp.Depot(place) for place in range(depots)]
    matrices: list[Any] = [costs]
    return pyvrp.ProblemData(places, clients, starts, shifts, matrices, matrices)


def _jobs(route: pyvrp.Route) -> list[int]:
    return [activity.idx for activity in route if activity.is_client()]


def _urgent_first(week: Week, jobs: list[int]) -> list[int]:
    """Of a round's two directions, the one that comes to its urgent jobs, or best ones, sooner."""
    return max(
        jobs, jobs[::-1], key=lambda way: (week.urgent[way].tolist(), week.gain[way].tolist())
    )
