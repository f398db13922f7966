"""Numbers that a deployment sets in the environment."""

import os

from core.errors import InputError


def whole_number(variable: str, default: int) -> int:
    """The variable's value, which must be 1 or more, or the default if it is not set."""
    text = os.environ.get(variable, "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise InputError(f"{variable} must be a whole number above 0; correct it or unset it.")
    return int(text) if text else default
