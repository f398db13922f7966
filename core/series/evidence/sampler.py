"""Draws plausible ways of dividing the crimes into series and background, learning what series are like on the way.

It is a Gibbs sampler that moves half the crimes at once: each may stay, leave, join a series or pair up with a
partner, so series compete for crimes. A long, faint series is unlikely to grow from a pair by luck, so each round
begins with crimes more eager to join than they should be. Draws are kept only once that has worn off.

Few crimes are searched in several copies side by side, which costs little more than one and steadies the result.
"""

from dataclasses import dataclass, field

import numpy as np

from core.progress import Progress, silent
from core.series.evidence import parameters
from core.series.evidence.features.background import areas_of, luck
from core.series.evidence.features.features import EvidenceFeatures
from core.series.evidence.neighbours import likeliest_partners, pair_log_odds
from core.series.evidence.prior import Prior, log_joining_odds, updated
from core.series.evidence.sets import Sets, Trials, blocks, lowest

_BLOCK = 4000


@dataclass(eq=False)
class _Chain:
    """Its sets, partners and movers are places in `crimes`, where each copy of the searched crimes follows the last."""

    features: EvidenceFeatures
    prior: Prior
    crimes: np.ndarray
    copies: int
    partners: np.ndarray
    sets: Sets
    eagerness: float = 0
    pair_odds: np.ndarray = field(init=False)

    def _in_features(self, sets: Sets) -> Sets:
        return Sets(self.crimes[sets.members], sets.sizes)

    def set_pair_odds(self, log_odds: np.ndarray) -> None:
        self.pair_odds = np.tile(np.exp(np.clip(log_odds, -40, 40)), (self.copies, 1))

    def _choose(self, labels: np.ndarray, movers: np.ndarray, dice: np.ndarray) -> np.ndarray:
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
            self._in_features(self.sets.take(hosts) + self.sets.without(own[members], movers[members])),
            np.concatenate([which, len(hosts) + np.arange(len(members))]),
            self.crimes[movers[np.concatenate([offers // width, members])]],
        )
        log_odds = self.features.log_ratio(self.prior, trials)
        log_odds += log_joining_odds(self.prior).take(trials.sets.sizes[trials.which], mode="clip")
        log_odds += self.eagerness
        tried, staying = np.exp(np.clip(log_odds, -40, 40)), np.zeros(len(movers))
        odds.put(offers, tried[: len(offers)])
        staying[members] = tried[len(offers) :]
        running = np.cumsum(np.column_stack([np.ones(len(movers)), staying, odds]), axis=1)
        choice = (running > dice[movers, None] * running[:, -1:]).argmax(axis=1)
        return np.column_stack([np.full(len(movers), -1), movers, partners])[np.arange(len(movers)), choice]

    def move(self, movers: np.ndarray, dice: np.ndarray) -> None:
        labels = self.sets.labels(len(self.crimes))
        chosen = np.concatenate(
            [movers[:0], *(self._choose(labels, movers[b], dice) for b in blocks(len(movers), _BLOCK))]
        )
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

    def learn(self, anchor: Prior) -> None:
        sets = self._in_features(self.sets)
        sample = sets.take(np.sort(lowest(luck(self.features.keys[sets.members[sets.bounds[:-1]]]), 2000)))
        weight = min(1 / self.copies, parameters.SELF_TAUGHT_SERIES / max(len(sample), 1))
        share = np.array([len(sets), len(sets.members), len(self.crimes)]) / self.copies
        self.prior = updated(updated(anchor, self.features.tally(self.prior, sample), weight), {"share": share})


@dataclass(frozen=True, eq=False)
class Draws:
    """A row of series labels for each draw (-1 is background), the prior as the file taught it, and the partners."""

    labels: np.ndarray
    prior: Prior
    partners: np.ndarray


def draw_partitions(
    features: EvidenceFeatures,
    anchor: Prior,
    progress: Progress = silent,
    *,
    learning: bool = True,
    among: np.ndarray | None = None,
    start: Sets | None = None,
) -> Draws:
    """Run the chain on all crimes, or `among` some, from no series or from those of `start`.

    Without `learning`, the prior stays as given.
    """
    everyone = np.arange(len(features), dtype=np.int32)
    crimes = everyone if among is None else among
    copies = int(np.clip(parameters.COPIED_CRIMES // len(crimes), *parameters.COPIES))
    partners = np.repeat(everyone[:, None], parameters.PARTNERS, axis=1)
    partners[crimes], log_odds = likeliest_partners(features, anchor, crimes)
    place_of = np.full(len(features), -1, np.int32)
    place_of[crimes] = np.arange(len(crimes))
    outside, offsets = place_of[partners[crimes]] < 0, len(crimes) * np.arange(copies, dtype=np.int32)
    places = place_of[np.where(outside, crimes[:, None], partners[crimes])]
    labels = (start or Sets.of([])).labels(len(features))[crimes]
    chain = _Chain(
        features,
        anchor,
        np.tile(crimes, copies),
        copies,
        np.vstack([places + offset for offset in offsets]),
        Sets.from_labels(np.concatenate([np.where(labels < 0, -1, labels * copies + copy) for copy in range(copies)])),
    )
    chain.set_pair_odds(np.where(outside, -50, log_odds))
    keys = np.concatenate([features.keys[crimes] + np.uint64(copy) for copy in range(copies)])
    # Crimes that are moved together lie together, so that a block meets few series.
    areas = areas_of(np.column_stack([features.place.x_m[crimes], features.place.y_m[crimes]]), 100_000)
    order = (offsets[:, None] + np.argsort(areas, kind="stable")).ravel()
    rounds = max(parameters.ROUNDS // copies, 2) if learning else 1
    sweeps = len(parameters.EAGERNESS)
    draws = np.full((rounds, len(parameters.KEPT_SWEEPS), copies, len(features)), -1, np.int32)
    for done, (round_, sweep) in enumerate(np.ndindex(rounds, sweeps)):
        progress(done / rounds / sweeps, "Weighing possible series")
        chain.eagerness, dice = float(parameters.EAGERNESS[sweep]), luck(keys, 2 * done + 1)
        first_half = luck(keys, 2 * done + 2)[order] < 0.5
        chain.move(order[first_half], dice)
        chain.move(order[~first_half], dice)
        if sweep in parameters.KEPT_SWEEPS:
            drawn = chain.sets.labels(len(keys)).reshape(copies, -1)
            draws[round_, parameters.KEPT_SWEEPS.index(sweep)][:, crimes] = drawn
        if learning and (sweep == sweeps - 1 or (round_ == 0 and not chain.eagerness and sweep % 3 == 2)):
            chain.learn(anchor)
            if round_ < 2 and sweep % 12 == 11:
                chain.set_pair_odds(pair_log_odds(features, chain.prior, crimes, crimes[places]))
    return Draws(draws.reshape(-1, len(features)), chain.prior, partners)
