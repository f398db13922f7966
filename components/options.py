"""The choices of a select or a segmented control."""

from collections.abc import Mapping


def options_of(labels: Mapping[str, str]) -> list[dict[str, str]]:
    """Each value with its label, in the form that Mantine takes."""
    return [{"value": value, "label": label} for value, label in labels.items()]
