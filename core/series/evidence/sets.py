"""Many sets of crimes in flat arrays, so that one NumPy call serves them all.

A crime is its position in order of time, so a set's ascending members are also its history.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from core.series.evidence.parameters import MEMORY, REACH


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Every range(start, start + length), end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)


def blocks(count: int, size: int) -> Iterator[slice]:
    """Even slices of at most `size` that cover range(count): work that fits the processor's cache."""
    pieces = -(-count // size)
    return (slice(count * piece // pieces, count * (piece + 1) // pieces) for piece in range(pieces))


def lowest(scores: np.ndarray, count: int) -> np.ndarray:
    """Where the lowest scores are, in no order."""
    return np.argpartition(scores, count)[:count] if count < len(scores) else np.arange(len(scores))


def posterior(log_likelihood: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Bayes' rule with the alternatives down the first axis and one case a column."""
    log_joint = np.ascontiguousarray(log_likelihood) + np.log(prior).astype(np.float32)[:, None]
    joint = np.exp(np.maximum(log_joint - log_joint.max(axis=0), -40))
    return joint / joint.sum(axis=0)


def best_couples(one: np.ndarray, other: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Which pairs to take, greatest gain first, so that each gains something and nobody is in two."""
    taken: set[int] = set()
    chosen = []
    for pair in np.argsort(-gains, kind="stable")[: (gains > 0).sum()]:
        if taken.isdisjoint(couple := (one[pair], other[pair])):
            taken.update(couple)
            chosen.append(pair)
    return np.array(chosen, int)


@dataclass(frozen=True, eq=False)
class Sets:
    """`members` holds each set's crimes, ascending, one set after another. No set is empty."""

    members: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, groups: Sequence[np.ndarray]) -> "Sets":
        """From one array of crimes a set."""
        members = np.concatenate([np.empty(0, int), *map(np.sort, groups)])
        return cls(members, np.array([len(group) for group in groups], int))

    @classmethod
    def from_pairs(cls, owners: np.ndarray, crimes: np.ndarray) -> "Sets":
        """Each crime under its owner, with the sets in the owners' order."""
        keys = np.sort(owners.astype(np.int64) << 32 | crimes)
        firsts = np.flatnonzero(np.diff(keys >> 32, prepend=-1))
        return cls(keys & 0xFFFFFFFF, np.diff(firsts, append=len(keys)))

    @classmethod
    def from_labels(cls, labels: np.ndarray, at_least: int = 2) -> "Sets":
        """The crimes that share a label; -1 is no label."""
        crimes = np.flatnonzero(labels >= 0)
        sets = cls.from_pairs(labels[crimes], crimes)
        return sets.take(np.flatnonzero(sets.sizes >= at_least))

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> np.ndarray:
        return self.members[self.bounds[index] : self.bounds[index + 1]]

    def __add__(self, other: "Sets") -> "Sets":
        return Sets(np.concatenate([self.members, other.members]), np.concatenate([self.sizes, other.sizes]))

    @cached_property
    def bounds(self) -> np.ndarray:
        """Where each set starts in `members`, and where the last one ends."""
        return np.concatenate([[0], np.cumsum(self.sizes)])

    @cached_property
    def owners(self) -> np.ndarray:
        """The set of each entry of `members`."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def ranks(self) -> np.ndarray:
        """How many of its set come before each entry of `members`."""
        return np.arange(len(self.members)) - self.bounds[self.owners]

    @cached_property
    def summing(self) -> sparse.csr_array:
        """The matrix that adds up rows, one for each entry of `members`, set by set."""
        count = len(self.members)
        return sparse.csr_array((np.ones(count, np.float32), np.arange(count), self.bounds), (len(self), count))

    def matrix(self, crime_count: int) -> sparse.csr_array:
        """Sets by crimes, 1 for a member."""
        ones = np.ones(len(self.members), np.float32)
        return sparse.csr_array(
            (ones, self.members.astype(np.int32), self.bounds.astype(np.int32)), (len(self), crime_count)
        )

    def total(self, values: np.ndarray) -> np.ndarray:
        """Each set's sum of one value a member."""
        return np.bincount(self.owners, values, len(self))

    def labels(self, crime_count: int) -> np.ndarray:
        """Each crime's set, or -1."""
        labels = np.full(crime_count, -1, np.int32)
        labels[self.members] = self.owners
        return labels

    def take(self, which: np.ndarray) -> "Sets":
        """These sets, in this order."""
        return Sets(self.members[ranges(self.bounds[which], self.sizes[which])], self.sizes[which])

    def without(self, which: np.ndarray, crimes: np.ndarray) -> "Sets":
        """These sets, each less one of its members."""
        whole = self.take(which)
        return Sets(whole.members[whole.members != np.repeat(crimes, whole.sizes)], whole.sizes - 1)


@dataclass(frozen=True, eq=False)
class Trials:
    """Questions of the form: does `crimes[k]` belong with the set `which[k]`, which does not hold it?

    `reach` is how many members on each side in time a crime's place is compared with one by one.
    """

    sets: Sets
    which: np.ndarray
    crimes: np.ndarray
    reach: int = REACH

    @classmethod
    def of_members(cls, sets: Sets, reach: int = REACH) -> "Trials":
        """Each member against the rest of its set."""
        return cls(sets.without(sets.owners, sets.members), np.arange(len(sets.members)), sets.members, reach)

    @classmethod
    def in_turn(cls, sets: Sets) -> "Trials":
        """Each member but the first against those just before it."""
        follows = np.flatnonzero(sets.ranks)
        lengths = np.minimum(sets.ranks[follows], MEMORY)
        earlier = Sets(sets.members[ranges(follows - lengths, lengths)], lengths)
        return cls(earlier, np.arange(len(follows)), sets.members[follows])

    @classmethod
    def of_pairs(cls, hosts: np.ndarray, which: np.ndarray, crimes: np.ndarray) -> "Trials":
        """Crimes against sets of one."""
        return cls(Sets(hosts, np.ones(len(hosts), int)), which, crimes, reach=1)

    @cached_property
    def _slots(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        starts, ends = self.sets.bounds[self.which], self.sets.bounds[self.which + 1]
        if len(self.sets.members) == len(self.sets):
            return starts + (self.sets.members[starts] < self.crimes), starts, ends
        keys = self.sets.owners << 32 | self.sets.members
        return np.searchsorted(keys, self.which << 32 | self.crimes), starts, ends

    def beside(self, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The members at these offsets in time (-1 is the one before, 0 the one after), and whether each exists."""
        slots, starts, ends = self._slots
        entries = slots + offsets[:, None]
        return self.sets.members.take(entries, mode="clip"), (entries >= starts) & (entries < ends)
