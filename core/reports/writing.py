"""What every report says, and limits on what an analyst writes into one."""

from core.errors import InputError

CAUTION = "This is an investigative lead, not probable cause."
MAX_TITLE = 160
MAX_PROSE = 5000


def checked_text(text: str | None, name: str, most: int) -> str:
    """The text without surrounding space. Too much is refused, never cut."""
    text = (text or "").strip()
    if len(text) > most:
        raise InputError(f"The {name} has {len(text):,} characters and the limit is {most:,}; shorten it.")
    return text


def checked_title(text: str | None) -> str:
    """A title, which may not be blank."""
    if title := checked_text(text, "title", MAX_TITLE):
        return title
    raise InputError("The title is blank; write one so that others can tell what this is.")
