"""Every constant of the model, with its source. Distances of each species are in `species`.

Times are months from the start of a season, so 5 is 1 September in the north.
"""

import numpy as np

# Measured or published.

#: Degrees of freedom of the foraging kernel. With 4, half of the foragers are within 0.82 mean
#: distances and 95% within 2.4. Flanders' bait stations in 2022 gave 0.84 and 2.5.
KERNEL_FREEDOM = 4
#: The share of bearings that say nothing. In Flanders 5.5% were out by over 45°, of which the
#: tails of the usual error account for the rest.
WILD_BEARINGS = 0.03
#: A bait station's median distance from the nest, in ranges: 332 m in Flanders, over 395 m.
STATION_RANGES = 0.84
#: Nests are no denser than this many within one range of a point. For *V. velutina* that is 12 to
#: the km²: towns in France have reached over 10 (doi 10.1007/s13355-016-0470-z).
MOST_NESTS_IN_RANGE = 6.0
#: The dispersal distance in ranges, where it is not known. It is 5.3 for *V. velutina*.
DISPERSAL_RANGES = 5.0

# Fitted to public registers, by the script named.

#: The share of a season's nests that is known by a month follows a logistic curve, with this
#: middle and this scale in months. benchmarks/held_out.py.
FINDS_MIDDLE, FINDS_SCALE = 5.7, 1.75
#: The deviation of that share's logit between regions, and between seasons of one region. Both are
#: rough: three registers differ by 0.7 on average over the months, and only one has two seasons.
REGION_SD, SEASON_SD = 0.6, 0.4
#: The fewest places at which a colony can expect to be seen: Belgium's sightings for each nest.
LEAST_SIZE = 0.14
#: Before any history, a background kernel's weight goes as this power of its width.
WIDTH_TILT = 1
#: The background's first guess weighs as much as this many nests.
PRIOR_NESTS = 20.0
#: The share of observed colonies that are never found is the share that go unseen, to this power.
#: That gives 0.4 found where reports are sparse. The registers cannot tell 2 from 4, and 2 would
#: understate the odds at bait stations.
FOUND_POWER = 4
#: How bearings and round trips depend on the nest: see `evidence.flights.Law`.
#: benchmarks/bait_stations.py.
FLIGHT_LAW = {
    "bearing_rad": 0.181,
    "swerve_m": 28.6,
    "turnaround_min": 0.828,
    "speed_m_per_min": 184.4,
    "early": 0.154,
    "late": 0.33,
    "spread": 0.82,
}
#: The correlation of the errors of one nest's bait stations, chosen on the same flights.
FLIGHT_CORRELATION = 0.25

# Set on simulated outbreaks, and checked on other seeds by benchmarks/outbreaks.py.

#: The correlation of the errors of one colony's sightings, which come from the same villages.
SIGHTING_CORRELATION = 0.08
#: Villages make one colony's sightings lumpy, so a lump counts as this share of what it seems.
GROUP_TRUST = 0.6

# Assumed: neither measured nor learnt.

#: Records this close together share one vote.
SAME_PLACE_M = 100.0
#: Bait stations or traps this close together are one, and share their errors.
SAME_STATION_M = 45.0
#: Bearings from one station with this much empty sky between them lead to different nests.
APART_RAD = np.radians(55)
#: Colonies differ in how often they are seen, as a gamma of this shape does.
SIZE_SHAPE = 2.0
#: Before any record: how many other places report the colony that one place has reported.
USUAL_COMPANIONS = 2.0
#: At this many such places, half are taken for neighbours who tell each other, not for one colony.
NEIGHBOURS = 1.0
#: The deviation of the log of a species' range between regions.
RANGE_SD = 0.25
#: Strays and mistakes at a sighting, over the smooth density of all sightings.
STRAYS = 0.2
#: The chance that a colony's nest is gone, or is not where its hornets suggest.
GONE = 0.04
#: Foragers that outlive their nest dwindle over this many months.
SURVIVAL_MONTHS = 1 / 3
#: The hornets caught in a day by a trap beside a nest.
CATCH_PER_DAY = 1.0
#: The shape of a gamma around that. Baits and traps differ a hundredfold, so one in ten catches
#: under a sixtieth of it, and no run of empty traps is proof against a confirmed hornet.
CATCH_SHAPE = 0.5
#: What is left of a record's weight after each season without news, and after the destruction of
#: a nest that had sent out no queens.
FADING = 0.3
#: The deviation of the log of a season's nests, given only those of the season before.
GROWTH_SD = 1.0
#: The first guesses at a colony's size, at the share found and at a raster's effect each weigh
#: as much as this many records.
PRIOR_RECORDS = 4.0
