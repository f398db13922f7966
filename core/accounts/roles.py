"""Who someone is, and what that lets them do."""

import getpass
from dataclasses import dataclass
from enum import IntEnum


class Role(IntEnum):
    """Each role may do all that the ones before it may."""

    PUBLIC = 0
    VIEWER = 1
    ANALYST = 2
    ADMINISTRATOR = 3

    @property
    def label(self) -> str:
        return self.name.lower()


ACCOUNT_ROLES = {role.label: role for role in Role if role is not Role.PUBLIC}


@dataclass(frozen=True)
class User:
    """`id` is empty for someone without an account: the person at a desktop, or a visitor to the demo."""

    id: str
    name: str
    role: Role

    def may(self, role: Role) -> bool:
        """Whether they have this role or a higher one."""
        return self.role >= role


def local_user() -> User:
    """The person at the keyboard, named as the operating system knows them."""
    try:
        name = getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        name = "analyst"
    return User("", name, Role.ADMINISTRATOR)
