"""Draws plausible ways of dividing the crimes into series and background, learning what series are like on the way.

It is a Gibbs sampler that moves half the crimes at once: each may stay, leave, join a series or pair up with a
partner, so series compete for crimes. A long, faint series is unlikely to grow from a pair by luck, so each round
begins with crimes more eager to join than they should be. Draws are kept only once that has worn off.
"""

from dataclasses import dataclass, field

import numpy as np

from core.progress import Progress
from core.series.evidence import parameters
from core.series.evidence.features.background import areas_of
from core.series.evidence.features.features import EvidenceFeatures
from core.series.evidence.neighbours import likeliest_partners, pair_log_ratios
from core.series.evidence.prior import Prior, log_joining_odds, updated
from core.series.evidence.sets import Sets, Trials, blocks

_BLOCK = 4000


@dataclass(eq=False)
class _Chain:
    features: EvidenceFeatures
    prior: Prior
    partners: np.ndarray
    rng: np.random.Generator
    sets: Sets = field(default_factory=lambda: Sets.of([]))
    eagerness: float = 0
    pair_odds: np.ndarray = field(init=False)

    def weigh_pairs(self) -> None:
        log_odds = pair_log_ratios(self.features, self.prior, self.partners) + log_joining_odds(self.prior)[1]
        self.pair_odds = np.exp(np.clip(log_odds, -40, 40))

    def _choose(self, labels: np.ndarray, movers: np.ndarray) -> np.ndarray:
        """For each mover, a crime whose company it now keeps: itself to stay as it is, or -1 to be alone."""
        partners, own = self.partners[movers], labels[movers]
        theirs, width = labels[partners], partners.shape[1]
        odds = np.where(theirs < 0, self.pair_odds[movers], 0)
        offers = np.flatnonzero((theirs >= 0) & (theirs != own[:, None]))
        _, first, offer = np.unique(offers // width << 32 | theirs.take(offers), return_index=True, return_inverse=True)
        offers = offers[first[np.bincount(offer, self.pair_odds[movers].take(offers)) > parameters.WORTH_TRYING]]
        offers = offers[self.sets.sizes[theirs.take(offers)] < parameters.LARGEST_SERIES]
        hosts, which = np.unique(theirs.take(offers), return_inverse=True)
        members = np.flatnonzero(own >= 0)
        trials = Trials(
            self.sets.take(hosts) + self.sets.without(own[members], movers[members]),
            np.concatenate([which, len(hosts) + np.arange(len(members))]),
            movers[np.concatenate([offers // width, members])],
        )
        log_odds = self.features.log_ratio(self.prior, trials)
        log_odds += log_joining_odds(self.prior).take(trials.sets.sizes[trials.which], mode="clip")
        log_odds += self.eagerness
        tried, staying = np.exp(np.clip(log_odds, -40, 40)), np.zeros(len(movers))
        odds.put(offers, tried[: len(offers)])
        staying[members] = tried[len(offers) :]
        running = np.cumsum(np.column_stack([np.ones(len(movers)), staying, odds]), axis=1)
        choice = (running > self.rng.random((len(movers), 1)) * running[:, -1:]).argmax(axis=1)
        return np.column_stack([np.full(len(movers), -1), movers, partners])[np.arange(len(movers)), choice]

    def move(self, movers: np.ndarray) -> None:
        labels = self.sets.labels(len(self.features))
        chosen = np.concatenate([movers[:0], *(self._choose(labels, movers[b]) for b in blocks(len(movers), _BLOCK))])
        moved = labels.copy()
        moved[movers] = np.where(chosen < 0, -1, labels[chosen])
        pairing = (chosen >= 0) & (labels[chosen] < 0)
        guests, hosts = movers[pairing], chosen[pairing]
        host_of = np.full(len(labels), -1)
        host_of[guests] = hosts
        moved[guests] = len(self.sets) + np.where(host_of[hosts] == guests, np.minimum(hosts, guests), hosts)
        waiting = hosts[moved[hosts] < 0]
        moved[waiting] = len(self.sets) + waiting
        self.sets = Sets.from_labels(moved)

    def learn(self, anchor: Prior, reweigh: bool) -> None:
        sets = self.sets.take(np.sort(self.rng.permutation(len(self.sets))[:2000]))
        weight = min(1.0, parameters.SELF_TAUGHT_SERIES / max(len(sets), 1))
        share = np.array([len(self.sets), len(self.sets.members), len(self.features)])
        self.prior = updated(updated(anchor, self.features.tally(self.prior, sets), weight), {"share": share})
        if reweigh:
            self.weigh_pairs()


@dataclass(frozen=True, eq=False)
class Draws:
    """A row of series labels for each draw (-1 is background), the prior as the file taught it, and the partners."""

    labels: np.ndarray
    prior: Prior
    partners: np.ndarray


def draw_partitions(features: EvidenceFeatures, anchor: Prior, progress: Progress, learning: bool = True) -> Draws:
    """Run the chain from a fixed seed. Without `learning`, the prior stays as given."""
    chain = _Chain(features, anchor, likeliest_partners(features, anchor), np.random.default_rng(0))
    chain.weigh_pairs()
    # Crimes that are moved together lie together, so that a block meets few series.
    order = np.argsort(areas_of(np.column_stack([features.place.x_m, features.place.y_m]), 100_000), kind="stable")
    draws = np.empty(
        (parameters.ROUNDS, len(parameters.EAGERNESS) - parameters.FIRST_KEPT_SWEEP, len(features)), np.int32
    )
    for done, (round_, sweep) in enumerate(np.ndindex(parameters.ROUNDS, len(parameters.EAGERNESS))):
        progress(done / parameters.ROUNDS / len(parameters.EAGERNESS), "Weighing possible series")
        chain.eagerness, first_half = float(parameters.EAGERNESS[sweep]), chain.rng.random(len(order)) < 0.5
        chain.move(order[first_half])
        chain.move(order[~first_half])
        if sweep >= parameters.FIRST_KEPT_SWEEP:
            draws[round_, sweep - parameters.FIRST_KEPT_SWEEP] = chain.sets.labels(len(features))
        if learning and (
            sweep == len(parameters.EAGERNESS) - 1 or (round_ == 0 and not chain.eagerness and sweep % 3 == 2)
        ):
            chain.learn(anchor, reweigh=sweep % 12 == 11 and round_ < 2)
    return Draws(draws.reshape(-1, len(features)), chain.prior, chain.partners)
