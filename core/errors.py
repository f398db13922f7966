"""The one kind of error that is shown to a user as it stands."""


class InputError(ValueError):
    """Something the user can put right. The message is one sentence naming the cause and the remedy."""
