"""The evidence method's numbers (docs/methods-evidence.md). Those for the wait between crimes are in core/timing.

All were set by judgement. The fitted ones, which turn evidence into probabilities, are in verdicts/fitted.json.
"""

import numpy as np

from core.timing.parameters import GAP_KIND_PERCENTS, LENGTH_SHARES, TEMPO_SHARES

# What series are like before any is seen, as pseudo-counts
SPREADS_M = (40 * 2.2 ** np.arange(9)).astype(np.float32)
CONSISTENCIES = np.array([0.3, 0.55, 0.75, 0.9])  # how often a habit is kept
OFFENCE_CONSISTENCIES = np.array([0.8, 0.88, 0.94, 0.97])
FIELD_HABIT = np.array([7.0, 3.0])  # series with and without a habit in an M.O. field that nothing is known about
_NEAR = np.array(  # the pull of a member of the same outing, week and longer ago: by spread, then at its very address
    [
        [0.05, 0.05, 0.05, 0.05, 0.05, 0.04, 0.02, 0.01, 0.005, 0.06],
        [0.008, 0.012, 0.02, 0.025, 0.022, 0.015, 0.008, 0.004, 0.002, 0.02],
        [0.003, 0.005, 0.01, 0.015, 0.015, 0.012, 0.008, 0.004, 0.002, 0.015],
    ]
)
DEFAULT_PRIOR = {
    "share": np.array([10.0, 50.0, 300.0]),  # series, crimes in them, and all crimes
    "size": 20 * LENGTH_SHARES,
    "spread": 20 * np.array([0.02, 0.06, 0.17, 0.27, 0.24, 0.14, 0.06, 0.03, 0.01]),
    "near": 40 * np.stack([_NEAR, np.ones_like(_NEAR)]),  # crimes placed near a member, over the chances they had
    "stray": np.array([5.0, 95.0]),  # crimes that strayed anywhere, and crimes that did not
    "tempo": 20 * TEMPO_SHARES,
    "gaps": GAP_KIND_PERCENTS,
    "hours": 20 * np.array([0.3, 0.4, 0.3]),  # series that keep to tight hours, to loose hours and to none
    "consistency": 20 * np.array([0.2, 0.3, 0.3, 0.2]),
    "offence": np.array([97.0, 3.0]),
}
WIDER = {  # added to the shares for a set that someone names: solved series range wider and pause
    "spread": np.array([0, 0, 0.03, 0.06, 0.12, 0.15, 0.12, 0.06, 0.06]),
    "tempo": np.array([0, 0, 0.1, 0.2, 0.2, 0.1]),
    "gaps": np.array([0, 0, 0.08]),
    "stray": np.array([0.03, 0]),
}
LEAST_BACKGROUND = 0.4  # the share of crimes that is in no series
SAME_OUTING_DAYS, SAME_WEEK_DAYS = 0.6, 6
TIGHT_H, LOOSE_H, OFF_HOURS = 1.4, 2.8, 0.08  # the widths of a series' hours, and its share of crimes outside them
FLATTENING, TOP_HABIT = 0.7, 0.95  # a trait's chance of being a habit goes by this power of its frequency, up to this
GROUP_APPEAL = 0.15  # the share of habits in a grouped value that are for its whole group
HABITS_CHANGE = 0.15  # the chance that any one habit changes from one run of crimes to the next
ALIKE_SHARE, STEEPNESS = 0.5, 0.3  # how often a series' reports are worded alike, and how sharply that tells
COMMONEST_SHARE = 0.25  # a word in more reports than this says nothing

# Ordinary crime
SMOOTHING, LEAST_CLUMPING = 1.0, 0.15  # how far a thin count leans on the next spread up
MOST_DISCOUNT = 0.85  # taken from each address' count of crimes
SMALL_GROUP, BACKDROP_CRIMES = 100, 1000  # a smaller group would be its own background, so other crimes stand behind it
REGION_CRIMES, WAVE_CRIMES = 2000, 80  # the local rate is from this many on each side in time, within a region
SHORTEST_WAVE_DAYS, SMOOTHING_H = 7, 1.0  # that rate is never from less time; and how far usual hours are blurred
PAIRED_BY_A_SERIES, PAIRING_CRIMES, PAIRING_LIFT = 3, 5, 0.1  # two traits together: discount, shrinkage, least lift
SURGE_SIGMAS, SPREE_CRIMES = 3, 4  # a day is a surge once it is beyond both noise and one offender
MOST_SURGING = 0.25  # with more of its crimes on such days, a file is too short or uneven to have surges
USUAL_HOURS_CRIMES = 60  # the weight of everyone's hours against those of one trait
SMALL_AREA_CRIMES, SEASON_DAYS = 64, 120  # the groups whose own M.O. may be leant on
WORTH_LEANING = 15  # the log likelihood that leaning must gain: more than one series would give it
STRENGTHS = np.array([1e6, 1000, 300, 100, 30, 10, 3, 1, 0.3])  # crimes' worth of weight that the wider group keeps

# Reports of one event, and tick boxes
SAME_EVENT_MINUTES = 10
ROUGHEST_SITE_M = 250  # a point that is known no better than this is not one address
MOST_TICK_VALUES, TICK_BOXES_TRUSTED = 3, 4  # with more boxes than this, each must show that it says something
ASSOCIATED_SIGMAS, AGREEING_SIGMAS, CLOSEST_SHARE = 5.5, 3.2, 0.3  # by going with another value, or in close pairs

# The search
PARTNERS, LARGEST_SERIES = 28, 80
NEAREST_BY_PERIOD = ((3, 6), (12, 10), (48, 12), (200, 6))  # days, and the crimes taken from a period that long
ALIKE_DAYS, ALIKE_CRIMES = 60, 6  # the same among crimes with one rare trait
REACH, FULL_REACH = 4, 10  # members on each side in time that a place is compared with, in the search and after it
MEMORY = 12  # earlier members that a crime is judged against when a whole set is weighed
ROUNDS, KEPT_SWEEPS = 4, range(15, 36)
COPIED_CRIMES, COPIES = 5000, (1, 4)  # a search holds as many copies as make this many crimes, within these limits
REACH_ODDS = (0.0003, 0.003, 0.01)  # new reports bear on crimes with these odds of pairing, ring by ring
RING_CRIMES, RING_CRIMES_A_SEED = 300, 4  # a ring holds at most the greater of these
BACKGROUND_CRIMES = 10_000  # new reports are weighed against this many, the nearest in time
RELEARN_GROWTH = 1.2  # a group's prior is learned again once it is this many times the size that taught it
EAGERNESS = np.append(np.linspace(1, 0, 10), np.zeros(26))  # log odds added to joining, sweep by sweep
WORTH_TRYING = 0.002  # a series is tried for a crime whose odds of pairing with its members add up to this
SELF_TAUGHT_SERIES = 150  # the most weight that the file's own unconfirmed series get against the prior
SEED_DRAWS, MEMBER_AT_LEAST, LEAST_PURITY = 15, 0.45, 0.3  # consensus among the draws
JOIN_AT_LEAST, METRES_A_DAY = 0.4, 60  # the chance that joins a sequel, and the distance that a day's wait counts as
JOIN_ABOVE, LEAVE_BELOW, SUREST = 0.5, 0.25, 0.99  # a crime's probability of belonging
SHORTLIST = 600  # crimes weighed for nearness, and as many for likeness, when similar ones are asked for
CLAIM_DOUBT = 0.15  # the chance that a crime is free to join though every draw gives it to another series
LOOK_ALIKES_TRIED, LOOK_ALIKE_AT_LEAST = 20, 0.1  # the nearest patterns, and the chance at which a merge is suggested
RETURN_DAYS = 120  # a quiet series is matched as if one crime were due in this long, at even odds or better
MATCH_AT_LEAST, ALIKE_ABOVE = np.log(3), 0.3  # log likelihood ratios: to offer a closed series, and to name a feature

# Rival explanations. Each changes the series' prior where it differs, and leaves other features to the background.
_NO_PULL = np.stack([np.zeros_like(_NEAR), np.ones_like(_NEAR)])
_STEADY = {"gaps": np.array([1.0, 98.0, 1.0])}
_ANYWHERE = {"spread": np.array([1e-6, 1e-6, 1e-6, 1e-3, 0.05, 0.2, 0.3, 0.25, 0.2]), "near": _NO_PULL}
_AT_THE_SITE = np.array([[[0, 0, 0, 0.1, 0, 0, 0, 0, 0, 1]], np.zeros((1, 10))])  # or on the way to it
RIVAL_PRIORS = {
    "hot place": _STEADY | {"spread": np.array([1, 0.02, *[1e-9] * 7]), "near": _NO_PULL + _AT_THE_SITE},
    "hot spot": _STEADY | {"spread": np.array([1e-3, 0.3, 0.5, 0.2, 1e-3, *[1e-9] * 4]), "near": _NO_PULL},
    "hot product": _STEADY | _ANYWHERE,
    "hot prey": _STEADY | _ANYWHERE,
    "hot setting": _STEADY | _ANYWHERE,
}
ONE_OUTING = {"gaps": np.array([97.0, 3.0, 1e-3]), "tempo": np.array([1, *[1e-6] * 5])}  # a spree's or mass event's
TEMPERING = 6  # a log Bayes factor counts in full up to about this, and less beyond
BYSTANDER_RADII_M = (75, 1500)  # the least and most reach of the area in which other crimes are counted
SPREE_ODDS = 0.15  # against a series
TARGET_KEPT = 0.95  # the share of a hot product's, prey's or setting's crimes that have the target
MASS_EVENT_CRIMES, MASS_EVENT_LOG_SPREAD = 20, 0.7  # the median size of a mass event, and how widely that varies
SMALLEST_EVENT, SMALLEST_SPOT = 6, 4  # crimes in a mass event, and in a hot spot
EVENT_DAYS, SPREE_DAYS = 0.6, 2  # the longest mass event that is no surge, and the longest spree
SITE_M, CONFINED_SHARE, TARGET_SHARE = 75, 0.6, 0.75  # one site; the shares of a set at it, and with a target
PURITY_MARGIN, PADDING_DAYS = 0.03, 3  # keep the logarithms of purity and of length finite
USUAL_DAYS, USUAL_LINKED_SHARE = 20, 0.1  # where length and scarcity start to count against a pattern
SHORT_FILE_DAYS = 28  # in less time, a series cannot be told from the usual crime of its places
MARK_SHARE, MARK_LIFT = 0.6, 2.0  # a pattern is named for values that so many have, and so much more often than usual

# Scans for flare-ups at one address, and for surges
SITE_SHAPE = 0.3  # of the gamma distribution of addresses' usual rates: most are quiet and a few very busy
FLARE_GAP_DAYS, LONGEST_FLARE_DAYS = 3, 120  # the mean wait in a flare-up, and its longest run
FEWEST_FLARE_DAYS, LEAST_FLARE_EVIDENCE = 4, 4.0  # days with a crime, and the log Bayes factor, to be proposed
LEAST_SURGE, LONGEST_SURGE_DAYS = 1.5, 4  # times the usual day, beyond noise; a longer surge is a new normal
FEWEST_SURGE_CRIMES, SURGE_REACH_M = 10, 4000  # a surge's crimes are chained within a day and this distance
FIRM_PURITY = 0.6  # a series that holds this well in the draws keeps its crimes from a flare-up
