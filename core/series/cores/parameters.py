"""The cores method's numbers (docs/methods-cores.md). The paper's are marked; the rest were set by judgement."""

# Which pairs are compared, and what counts as close
NEIGHBOURS = 40
LONGEST_SCALE_DAYS, SCALES_A_FILE = 45.0, 8  # a short file's scale of time is this part of its length
CRIMES_WITHIN_SCALES, SHORTEST_SCALE_M = 3, 50.0  # the scale of distance holds this many sites of the same weeks
MOST_LOCAL_CHANGE = 3.0  # how far a hotspot or a suburb may change that scale

# Similarities
HOUR_KERNEL_H = 4.0  # the paper's
GROUP_CREDIT = 0.5  # for two values of one group, against two equal ones
IMPORTANCE = {"place": 2.0, "days": 2.7, "weekday": 0.3}  # against an M.O. field's 1, before training
RANGE_QUANTILE, LEAST_RANGE = 0.99, 0.25  # a weight is its importance over its range, from the mean up to this

# The similarity graph, and what makes a core, where the settings leave them open
LINKED_SHARE = 0.4  # Δ leaves this share of crimes with an edge
ALWAYS_LINKED = 0.9  # pairs this close to the most similar pair are linked, however many there are
STRONGEST_EDGES = {3: 16, 4: 8, 5: 5}  # a crime's, by core size, or a pile of equal crimes makes millions of cores
CHANCE_OF_DEFINING, LOWEST_THETA = 0.1, 0.05  # θ is what this share of neighbouring triples reach
THETA_SLACK = 0.03  # a category's cohesion takes few values, and a θ right on one would miss it once rounded
TRIPLES_THAT_ARE_CORES = 0.85  # d is what this share of connected triples have
USUAL_DEFINING_FEATURES = 6  # the paper's: a core's score is mean γ + d / 6
WINDOW, OVERLAP = 200, 100  # the paper's: crimes that the ILP sees at once

# One set's own links, chosen on real exports with benchmarks/graphs.py
ORDINARY_CRIMES, FEWEST_ORDINARY = 100, 2  # the crimes around a set that it is measured against
ENOUGH_ORDINARY = 5  # with fewer, the graph is said to be a weak check
EXTENT_QUANTILE = 0.75  # a set's radius and duration hold this share of it
FEWEST_TO_WEIGH = 3  # any two crimes have something in common
CHANCE_OF_A_LINK = 0.01  # Δ is what this share of pairs of a member and an ordinary crime reach
MOST_CHANCE_LINKS = 0.2  # an ordinary crime's expected links to a set, or size alone would connect a large one
FEWEST_DEFINING = 3  # d may fall to this: the dataset's counts place and days, which a roaming or slow series lacks

# Learning the similarity graph
MARGIN = 0.05  # kept clear on both sides of Δ, or all weight on a feature that never matches would cost nothing
COST_OF_A_FEATURE = 0.0001  # C₀, against a mean slack of about 0.1
UNRELATED_COSTS = (0.25, 0.35, 0.5, 0.7, 1.0, 1.5, 2.2)  # the values of C₁ tried; a higher one gives a sparser graph
FELLOWS, UNRELATED_PAIRS = 3, 3000  # fellow members that a crime may choose from, and unrelated pairs sampled
LOOK_ALIKE_BIAS = 1.2  # how much that sample favours pairs with a high γ
LEAST_AGREEMENT = 0.01  # a feature that matches less than this within series gets no weight

# Merging cores
MOST_OVERLAP = 0.3  # a pattern that loses more of its crimes to better ones is dropped
FRINGE_CREDIT = 0.6  # a member with less than this share of the mean credit is trimmed
CREDIT_BELOW_THRESHOLD = 0.02

# Growth: a crime's fit to a pattern is roughly the log odds that it belongs
GROWTH_ROUNDS = 4
LINK, HABITS, AREA, TEMPO, SIZE, BASE = 1.8, 0.7, 1.9, 4.0, 0.45, 1.9  # the terms of the fit
REACH_SPREADS, LEAST_SPREAD = 1.0, 0.02  # crimes are tried this far below Δ, in spreads of γ
MOST_NEIGHBOURS, MOST_FELLOWS = 16, 24  # crimes tried for each member, and members that each is compared with
HABIT_KEPT, RAREST = 0.7, 0.02
HABIT_HANDICAP = 0.1  # off each feature's habit term, so that a file with many fields admits no more than one with few
AREA_WIDTH = 2.5  # a series' area, in scales of distance
FULL_SAY_SPREADS = 2 / 3  # a feature with less weight has less say

# Baselines and rank scores
LINKED_SHARES = {"single": 0.3, "average": 0.55, "complete": 0.8}  # at the default cut: the stricter, the lower it is
PADDING = 0.1  # in scales: without it, distance times days is 0 for any two crimes on one day or at one address
MIDDLING_STRENGTH, MIDDLING_FIT_STRENGTH = 0.25, 5.0  # score a half, for a baseline's cluster and a grown pattern
