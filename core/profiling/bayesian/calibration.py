"""Priors fitted to an agency's solved cases."""

from collections.abc import Sequence

import numpy as np

from core.errors import InputError
from core.geography.layers import Layers
from core.profiling.bayesian.findings import Beliefs
from core.profiling.bayesian.homes import known_home
from core.profiling.bayesian.posterior import infer
from core.profiling.parameters import BUILT_IN_CASES, Priors
from core.profiling.settings import ProfileSettings
from core.profiling.sites import SolvedSeries
from core.progress import Progress, refuse_in_web_request, silent

FEWEST_CASES = 3
_ROUNDS = 2


def calibrate(solved: Sequence[SolvedSeries], layers: Layers | None = None, progress: Progress = silent) -> Priors:
    """Infer each offender's behaviour given the known anchor, and average: expectation-maximisation."""
    refuse_in_web_request("Calibration")
    if len(solved) < FEWEST_CASES:
        raise InputError(
            f"Calibration needs at least three solved series of three sites or more and has {len(solved)}; add more."
        )
    priors = Priors()
    for done in range(_ROUNDS):
        cases = []
        for number, series in enumerate(solved):
            progress((done + number / len(solved)) / _ROUNDS, "Learning from solved series")
            sites = series.sites.for_profiling()
            home = np.array(sites.projection.to_metres(series.latitude, series.longitude))
            cases.append(Beliefs(infer(sites, ProfileSettings(priors=priors), layers or {}, known_home(home))))
        priors = averaged(cases)
    return priors


def averaged(cases: Sequence[Beliefs]) -> Priors:
    """The cases' mean behaviour, shrunk towards the built-in priors."""
    usual = Priors()

    def mean(built_in: float, seen: Sequence[float]) -> float:
        return float((BUILT_IN_CASES * built_in + sum(seen)) / (BUILT_IN_CASES + len(seen)))

    log_reach = mean(np.log(usual.reach_m), [case.shares @ np.log(case.reach_m) for case in cases])
    variance = mean(usual.reach_spread**2, [case.shares @ (np.log(case.reach_m) - log_reach) ** 2 for case in cases])
    return Priors(
        reach_m=float(np.exp(log_reach)),
        reach_spread=variance**0.5,
        buffer=mean(usual.buffer, [case.buffer for case in cases]),
        stretch=mean(usual.stretch, [case.of_metric("stretched") for case in cases]),
        direction=mean(usual.direction, [case.direction for case in cases]),
        return_visits=mean(usual.return_visits, [case.return_visits for case in cases]),
        commuter=mean(usual.commuter, [case.posterior.commuter for case in cases]),
        two_anchors=mean(usual.two_anchors, [case.of_anchors(2) for case in cases]),
        three_anchors=mean(usual.three_anchors, [case.of_anchors(3) for case in cases]),
        decays=tuple(
            (name, mean(weight, [case.shares @ (case.curve == name) for case in cases]))
            for name, weight in usual.decays
        ),
        cases=len(cases),
    )
