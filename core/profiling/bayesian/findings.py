"""What a profile inferred about the offender, in plain words, and how sure it is."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.profiling.bayesian.hypotheses import Hypothesis
from core.profiling.bayesian.posterior import Posterior
from core.profiling.decay import CURVES
from core.profiling.settings import DECAYS, ProfileSettings
from core.profiling.travel.distances import Travel
from core.profiling.travel.metrics import METRICS
from core.units import Units

_ANCHORS = {
    1: "One base explains the sites.",
    2: "Two bases, such as a home and a workplace, explain the sites.",
    3: "Three bases explain the sites.",
}


@dataclass(frozen=True)
class Finding:
    """One sentence, with a {} for each of `distances_m`. `probability` is None for what was not inferred."""

    topic: str
    sentence: str
    distances_m: tuple[float, ...] = ()
    probability: float | None = None
    by_hand: bool = False

    def describe(self, units: Units) -> str:
        return self.sentence.format(*map(units.distance, self.distances_m))

    @property
    def sureness(self) -> str:
        if self.by_hand or self.probability is None:
            return "set by hand" if self.by_hand else ""
        return "very likely" if self.probability >= 0.9 else "likely" if self.probability >= 0.67 else "uncertain"


class Beliefs:
    """A posterior as a table, with a row for each hypothesis and kernel."""

    def __init__(self, posterior: Posterior) -> None:
        self.posterior = posterior
        self.hypotheses = [fit.hypothesis for fit in posterior.fits]
        self.hypothesis_shares = posterior.shares
        self.shares = np.concatenate(posterior.probabilities)
        self.curve, self.reach_m, self.buffer_m = (
            np.concatenate([getattr(fit.kernels, name) for fit in posterior.fits])
            for name in ("curve", "reach_m", "buffer_m")
        )

    def that(self, holds: Callable[[Hypothesis], object]) -> float:
        """The probability of the hypotheses for which something holds."""
        return float(self.hypothesis_shares @ [bool(holds(hypothesis)) for hypothesis in self.hypotheses])

    def of_metric(self, metric: str) -> float:
        return self.that(lambda hypothesis: hypothesis.travel.name == metric)

    def of_anchors(self, count: int) -> float:
        return self.that(lambda hypothesis: len(hypothesis.split.shares) == count)

    @property
    def return_visits(self) -> float:
        """The probability that the offender returns, which two crimes at one place settle."""
        return 1.0 if self.posterior.places.repeats >= 0.5 else self.that(lambda hypothesis: hypothesis.returns.step_m)

    @property
    def direction(self) -> float:
        """The probability that trips favour one direction."""
        return float(self.hypothesis_shares @ [fit.direction for fit in self.posterior.fits])

    def likeliest(self, holds: Callable[[Hypothesis], object]) -> int:
        """The number of the likeliest hypothesis for which something holds."""
        return int(
            np.argmax((self.hypothesis_shares + 1e-300) * [bool(holds(hypothesis)) for hypothesis in self.hypotheses])
        )

    def reach_quantiles_m(self, *levels: float) -> tuple[float, ...]:
        """Quantiles of the median trip."""
        reaches_m, which = np.unique(self.reach_m, return_inverse=True)
        shares = np.bincount(which, self.shares)
        return tuple(np.exp(np.interp(levels, shares.cumsum() - shares / 2, np.log(reaches_m))).tolist())

    @property
    def buffer(self) -> float:
        """The probability that there is a buffer."""
        return float(self.shares @ (self.buffer_m > 0))

    @property
    def likely_buffer_m(self) -> float:
        """Its mean size if there is more likely one than not, else 0."""
        return float(self.shares @ self.buffer_m / self.buffer) if self.buffer > 0.5 else 0.0


def buffer_finding(buffer_m: float, probability: float | None, by_hand: bool) -> Finding:
    """The ground near home that the offender avoids, if any."""
    if buffer_m > 0:
        return Finding("Buffer", "Avoids the {} closest to the base.", (buffer_m,), probability, by_hand)
    return Finding("Buffer", "No buffer: offends close to the base too.", (), probability, by_hand)


def assumptions(settings: ProfileSettings, travel: Travel, buffer_m: float) -> tuple[Finding, ...]:
    """What Rossmo's formula was told, or took for granted."""
    how = Finding("Travel", METRICS[travel.name].words(travel), by_hand=settings.metric is not None)
    return buffer_finding(buffer_m, None, settings.buffer_m is not None), how


def findings_of(beliefs: Beliefs, settings: ProfileSettings) -> tuple[Finding, ...]:
    """One finding per behaviour. The textbook model reports only what it infers or was told."""
    metric = max(sorted({hypothesis.travel.name for hypothesis in beliefs.hypotheses}), key=beliefs.of_metric)
    travel = beliefs.hypotheses[beliefs.likeliest(lambda hypothesis: hypothesis.travel.name == metric)].travel
    families = np.array([CURVES[name][0] for name in beliefs.curve])
    decay = max(DECAYS, key=lambda name: beliefs.shares @ (families == name))
    anchors = {count: beliefs.of_anchors(count) for count in _ANCHORS}
    count, auto = max(anchors, key=anchors.__getitem__), settings.model == "auto"
    findings = [
        _reach(beliefs, settings),
        buffer_finding(beliefs.likely_buffer_m, _either_way(beliefs.buffer), settings.buffer_m is not None),
        Finding(
            "Travel",
            METRICS[travel.name].words(travel),
            (),
            beliefs.of_metric(metric) if auto else None,
            bool(settings.metric),
        ),
        Finding(
            "Decay",
            f"Distance decay: {DECAYS[decay][0].lower()}{DECAYS[decay][1:]}.",
            probability=float(beliefs.shares @ (families == decay)) if auto else None,
            by_hand=bool(settings.decay),
        ),
    ]
    if auto or settings.anchors:
        findings.append(Finding("Anchors", _ANCHORS[count], (), anchors[count], bool(settings.anchors)))
    if (moved := beliefs.that(lambda each: each.split.moved_on_day is not None)) > 0.5:
        day = beliefs.hypotheses[beliefs.likeliest(lambda each: each.split.moved_on_day is not None)].split.moved_on_day
        sentence = f"The base moved around {np.datetime64(int(day or 0), 'D')}; the later one is favoured."
        findings.append(Finding("Move", sentence, (), min(moved, 1.0)))
    if beliefs.direction >= 0.9:
        sentence = "Trips favour one direction, so the base may lie to one side of the crimes."
        findings.append(Finding("Direction", sentence, (), min(beliefs.direction, 1.0)))
    if auto or settings.return_visits:
        findings.append(_returns(beliefs, settings))
    if auto or settings.commuter:
        commuter = beliefs.posterior.commuter
        sentence = "Travels in from a base outside the crimes." if commuter > 0.5 else "Is based among the crimes."
        findings.append(Finding("Commuting", sentence, (), _either_way(commuter), settings.commuter is not None))
    return tuple(findings)


def _either_way(probability: float) -> float:
    return min(max(probability, 1 - probability), 1.0)


def _reach(beliefs: Beliefs, settings: ProfileSettings) -> Finding:
    if settings.reach_m is not None:
        return Finding("Reach", "Half of the trips are within {}.", (settings.reach_m,), by_hand=True)
    sentence = "Half of the trips are within about {} (between {} and {})."
    return Finding("Reach", sentence, beliefs.reach_quantiles_m(0.5, 0.1, 0.9), 0.8)


def _returns(beliefs: Beliefs, settings: ProfileSettings) -> Finding:
    places, by_hand = beliefs.posterior.places, settings.return_visits is not None
    probability = beliefs.return_visits
    if probability <= 0.5:
        return Finding("Return visits", "Each crime is a fresh trip.", (), _either_way(probability), by_hand)
    returns = beliefs.hypotheses[beliefs.likeliest(lambda hypothesis: hypothesis.returns.step_m)].returns
    share = 1 - places.weights @ returns.fresh / (places.weights.sum() + places.repeats)
    where = ("the place of another", "one hunting ground", "two hunting grounds", "three hunting grounds")
    sentence = f"About {share:.0%} of the crimes are returns to {where[returns.grounds]}, and count for less."
    return Finding("Return visits", sentence, (), _either_way(probability), by_hand)
