import pytest

from core.accounts import accounts
from core.accounts.roles import ACCOUNT_ROLES
from tests.calling import Caller
from tests.services import PASSWORD


@pytest.fixture
def shared_url(app_url, monkeypatch, quick_hashing):
    """The real app with sign-in required, as it is when nothing is configured."""
    monkeypatch.delenv("THROUGHLINE_SIGN_IN")
    return app_url


@pytest.fixture
def signed_in(shared_url, workspace):
    """Makes an account named after a role, and returns its browser."""

    def sign_in(role):
        accounts.add_account(workspace, role, ACCOUNT_ROLES[role], PASSWORD)
        caller = Caller(shared_url)
        assert caller.sign_in(role, PASSWORD).status_code == 303
        return caller

    return sign_in
