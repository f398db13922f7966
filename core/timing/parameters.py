"""The numbers behind tempo, peak hours and the data's end (docs/methods-timing.md). All were set by judgement."""

import numpy as np

# The wait between two crimes of a series. The evidence method starts from these shares and learns its own.
TEMPOS_DAYS = np.array([0.7, 1.8, 4.5, 11, 28, 70])  # mean waits
TEMPO_SHARES = np.array([0.08, 0.24, 0.32, 0.22, 0.1, 0.04])  # of series with each
GAP_KIND_PERCENTS = np.array([20.0, 78.0, 2.0])  # of waits within one outing, at the tempo, and lulls
ON_TEMPO, SLOW, TIMES_SLOWER = 0.88, 0.12, 3  # a wait at the tempo is now and then a slower one
LULL_DAYS = 60  # the median lull
BLURS_DAYS = np.array([0.25, 0.5, 1.2, 4, 15, 90])  # a wait is known no better than its ends

# How long series are
EXTRA_CRIMES = np.array([0.7, 3.5, 12])  # the mean past the second, in a short, a middling and a long series
LENGTH_SHARES = np.array([0.4, 0.35, 0.25])  # of series of each length

# What is said of a series
QUIET_BELOW, ENDED_BELOW = 0.15, 0.05  # the chance of more crimes
LONGEST_WINDOW_DAYS = 100  # a wider from-to window says nothing of tempo, and is often a mistyped year
FORECAST_SHARE = 0.8  # how likely the next crime is by the forecast date
BURST_SHARE = 0.2  # of the mean wait: crimes closer than this are in one burst
TREND_SCORE = 1.96  # Laplace's test at 5%
PEAK_LENGTHS_H = np.arange(3, 13)

# Where the data ends, and where it has holes
STRAY_INCIDENTS = 4  # this many dates beyond the rest are taken for slips
MISSED_INCIDENTS, SHORTEST_HOLE_DAYS = 14, 3  # a silence in which this many were due is missing data, not a lull
CUT_SHORT_BELOW = 0.001  # the chance of so few incidents on a full last day

# Trends
PERIOD_DAYS = 28
FALSE_ALARM_RATE = 0.05  # the chance that anything at all is flagged when nothing has changed
