"""Counts, chances and dates as people say them."""

from datetime import date


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """For example "1 crime" or "1,204 crimes"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def chance(probability: float) -> str:
    """A probability as a percentage that never claims certainty."""
    if probability >= 0.995:
        return ">99%"
    return "<1%" if probability < 0.005 else f"{probability:.0%}"


def day(when: date) -> str:
    """For example "3 Feb 2026", which no country misreads."""
    return f"{when.day} {when:%b %Y}"


def period(first: date, last: date) -> str:
    """For example "3 Feb – 9 Mar 2026"."""
    if day(first) == day(last):
        return day(first)
    return f"{first.day} {first:%b} – {day(last)}" if first.year == last.year else f"{day(first)} – {day(last)}"


def in_sentence(label: str) -> str:
    """A label for the middle of a sentence: "Entry point" loses its capital and "M.O. codes" does not."""
    return label.lower() if label[1:].islower() else label


def listed(items: list[str]) -> str:
    """For example "place, hours and entry"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def some_of(items: list[str], most: int = 5) -> str:
    """For example "A, B, C, D, E and 12 more"."""
    return listed(items[:most] + [f"{len(items) - most:,} more"] * (len(items) > most))
