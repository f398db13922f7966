"""The choices of a select or a segmented control."""

from collections.abc import Iterable, Mapping


def options_of(labels: Mapping[str, str]) -> list[dict[str, str]]:
    """Each value with its label, in the form that Mantine takes."""
    return [{"value": value, "label": label} for value, label in labels.items()]


def offence_options(counts: Iterable[tuple[str, int]]) -> list[dict[str, str]]:
    """Offences as a select's options."""
    return [{"value": offence, "label": f"{offence} ({count:,})"} for offence, count in counts]
