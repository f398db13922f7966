"""The profiling models' numbers (docs/methods-profiling.md). All were set by judgement or on simulated offenders.

Calibration on an agency's solved series replaces the `Priors`; the rest are fixed.
"""

from dataclasses import dataclass

import numpy as np

ROSSMO_EXPONENT, ROSSMO_CELLS = 1.2, 40_000  # f and g, and the grid, as published

# Trips from home
REACHES_M = 15 * np.exp(0.3 * np.arange(36))  # the median trips that are weighed
LEAST_REACH_M, REACH_FREEDOM = 70, 6  # hardly anyone keeps closer to home; and the degrees of freedom of the prior
POWER_FLAT_WITHIN, RING_FLAT_WITHIN = 0.03, 0.05  # in reaches: where a curve would otherwise be infinite
LOGNORMAL_SIGMAS = {"lognormal_narrow": 0.45, "lognormal": 0.65, "lognormal_wide": 0.9, "lognormal_widest": 1.3}
BUFFER_SHARES = (0.25, 0.5)  # of the reach
STRAY_SHARE = 0.02  # trips that follow no curve: a visit elsewhere, a wrong geocode or a wrongly linked crime
CONCENTRATIONS = np.array([0.8, 2.0, 5.0])  # von Mises, of the headings of offenders who favour a direction
CONCENTRATION_SHARES = np.array([0.62, 0.3, 0.08])
MOST_INDEPENDENT_TRIPS = 80  # real trips share a bias that more of them do not average away

# Ways of getting about
PLANE_SHARES = {"euclidean": 0.85, "manhattan": 0.15}  # among offenders with no stretch
STRETCHES = (0.5, 0.3, 0.18)
STREETS_PRIOR, TRANSIT_SHARE = 0.8, 0.25  # trips follow a street layer, and of those use a transit layer
RIDE_HELPS_BELOW = 0.75  # of the way on foot
DETOUR = 1.3  # the way along streets, as a multiple of the straight line
EDGE_M = 300  # ground further from every street is beyond the network
NODE_RADIUS_M, BLOCK_M = 50, 120
BETWEEN_DOORS, FEWEST_TARGETS = 0.7, 0.05  # in node radii, for addresses at one node; and against the average street

# Several bases, and commuters. A ring is a lognormal distance in reaches: its median and its deviation.
BETWEEN_ANCHORS, COMMUTE = (5.0, 0.7), (3.5, 0.75)
ANCHOR_EVENNESS = 4.0  # Dirichlet: how evenly crimes divide among the anchors
HOME_AFTER_MOVE = np.array([0.15, 0.85])  # the earlier anchor may still be a workplace or a relative's
GROUND_SHARE = 0.6  # a commuter's hunting ground, against the usual reach
SHORTEST_COMMUTE_M = 300  # however small the hunting ground, a commute is as long as to one of this reach
BLOB_ODDS = {"normal": 10, "exponential": 2, "buffer": 0.3}  # nobody lives in that ground to make a peak or a hole
AWAY_ODDS = 11  # for trips to hunting grounds that do not peak on the doorstep

# Return visits and hunting grounds
RETURN_SHARES = np.array([0.15, 0.35, 0.6])  # of the crimes
STEPS_M, STEP_M, STEP_SIGMA = 10 * 2.0 ** np.arange(11), 12, 0.95  # a return is lognormal about √(this × spread)
LONGEST_STEP, RETURN_SAY = 0.6, 0.3  # in spreads; and a return's weight when crimes are divided among anchors
MOST_GROUNDS, GROUND_EVENNESS, GROUND_SPREADS = 3, 2.0, 0.4  # the last is the width that a fit leans towards
ROAMING_SHARES, FEWEST_IN_GROUNDS = (0.04, 0.6), (1.5, 2.5)  # crimes in no ground; and in the least and most used
WIDTH_M, WIDTH_SIGMA, LEAST_WIDTH_M = 35, 0.5, 30  # a ground is lognormal about √(this × reach): 190 m at 1 km

# Where homes are
LEAST_OUTSIDE_SHARE = 0.15  # of a population layer's mean density, for ground outside one that holds every crime
MOST_ON_STREETS, ON_STREET_M = 0.93, 75
STREET_WIDTH_M, FRONTS_WITHIN_M = 80, 15  # a street serves ground this wide, and fronts the blocks this near
SETBACKS_M = (10, 22)  # how far geocoders put an address from the centreline: deviations, equally likely

# Against being too sure
LEAST_HEDGE, MORE_HEDGE = 0.05, 0.37  # the chance that home is simply near a crime, and what many sites add to it
HEDGE_HALF_AT_SITES, HEDGE_STEEPNESS = (35, 21), 3  # the sites that add half, on streets and off
HEDGE_SPREADS, HEDGE_TAIL = 0.35, 1.5  # how near, and the power by which that fades
LEAST_HALF_M2 = 10_000  # no model of trips can name a house, so the 50% region is at least a small city block
BUILT_IN_CASES = 8  # the weight of the `Priors` in calibration, so that a few solved cases rule nothing out


@dataclass(frozen=True)
class Priors:
    """Shares of offenders with each behaviour. Reach is lognormal: its median, and the deviation of its logarithm.

    `decays` weighs the curves of `decay.CURVES` by name. `cases` counts the solved series behind these figures.
    """

    reach_m: float = 1200.0
    reach_spread: float = 1.0
    buffer: float = 0.3
    stretch: float = 0.2
    direction: float = 0.7
    return_visits: float = 0.5
    commuter: float = 0.13
    two_anchors: float = 0.12
    three_anchors: float = 0.01
    decays: tuple[tuple[str, float], ...] = (
        ("lognormal_narrow", 0.05),
        ("lognormal", 0.24),
        ("lognormal_wide", 0.16),
        ("lognormal_widest", 0.03),
        ("exponential", 0.2),
        ("exponential_trips", 0.16),
        ("truncated_exponential", 0.03),
        ("normal", 0.07),
        ("linear", 0.01),
        ("power", 0.05),
    )
    cases: int = 0

    def __post_init__(self) -> None:
        # JSON turns tuples into lists, which cannot be hashed.
        object.__setattr__(self, "decays", tuple((name, weight) for name, weight in self.decays))
