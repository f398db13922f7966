from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, timedelta

import pytest

from core.accounts import accounts, audit, sessions
from core.accounts.roles import Role
from core.errors import InputError
from core.storage import schema
from tests.services import PASSWORD

HALF_AN_HOUR = timedelta(minutes=30)

pytestmark = pytest.mark.usefixtures("quick_hashing")


def later(monkeypatch, module, **delay):
    monkeypatch.setattr(module, "now", lambda: schema.now() + timedelta(**delay))


def guess(workspace, password="a wrong password"):
    with suppress(InputError):
        return accounts.check_password(workspace, "analyst", password)


def test_a_password_is_stored_hashed_and_a_name_is_one_in_any_case(any_workspace):
    user = accounts.add_account(any_workspace, " Analyst", Role.ANALYST, PASSWORD)
    assert accounts.check_password(any_workspace, "ANALYST ", PASSWORD) == user
    with any_workspace.reading() as db:
        assert db.execute(schema.users.select()).one().password_hash.startswith("$argon2id$")
    with pytest.raises(InputError, match="already an account"):
        accounts.add_account(any_workspace, "analyst", Role.VIEWER, PASSWORD)
    with pytest.raises(InputError, match="12 to 256 characters"):
        accounts.add_account(any_workspace, "viewer", Role.VIEWER, "short")


def test_five_wrong_passwords_lock_an_account_for_a_while(any_workspace, monkeypatch):
    user = accounts.add_account(any_workspace, "analyst", Role.ANALYST, PASSWORD)
    assert [guess(any_workspace) for _ in range(4)] == [None] * 4
    assert guess(any_workspace, PASSWORD) == user
    with ThreadPoolExecutor(5) as pool:
        pool.map(guess, [any_workspace] * 5)
    assert guess(any_workspace, PASSWORD) is None
    later(monkeypatch, accounts, minutes=16)
    assert guess(any_workspace, PASSWORD) == user


def test_the_last_administrator_stays_one(workspace):
    first = accounts.add_account(workspace, "administrator", Role.ADMINISTRATOR, PASSWORD)
    for role, disabled in [(Role.ANALYST, False), (Role.ADMINISTRATOR, True)]:
        with pytest.raises(InputError, match="only administrator"):
            accounts.change_account(workspace, first.id, role, disabled)
    accounts.add_account(workspace, "second", Role.ADMINISTRATOR, PASSWORD)
    accounts.change_account(workspace, first.id, Role.VIEWER, disabled=False)
    assert accounts.find_account(workspace, "administrator").user.role is Role.VIEWER


def test_a_session_lasts_while_used_but_not_past_twelve_hours(any_workspace, monkeypatch):
    user = accounts.add_account(any_workspace, "analyst", Role.ANALYST, PASSWORD)
    used, idle = sessions.begin_session(any_workspace, user), sessions.begin_session(any_workspace, user)
    for minutes in range(25, 12 * 60, 25):
        later(monkeypatch, sessions, minutes=minutes)
        assert sessions.session_user(any_workspace, used, HALF_AN_HOUR) == user
        assert minutes < 30 or sessions.session_user(any_workspace, idle, HALF_AN_HOUR) is None
    later(monkeypatch, sessions, minutes=12 * 60 + 1)
    assert sessions.session_user(any_workspace, used, HALF_AN_HOUR) is None


def test_sessions_follow_changes_to_the_account(workspace):
    user = accounts.add_account(workspace, "analyst", Role.ANALYST, PASSWORD)
    token = sessions.begin_session(workspace, user)
    accounts.change_account(workspace, user.id, Role.VIEWER, disabled=False)
    assert sessions.session_user(workspace, token, HALF_AN_HOUR).role is Role.VIEWER
    accounts.set_password(workspace, user.id, PASSWORD)
    assert sessions.session_user(workspace, token, HALF_AN_HOUR) is None
    token = sessions.begin_session(workspace, user)
    accounts.change_account(workspace, user.id, Role.VIEWER, disabled=True)
    assert sessions.session_user(workspace, token, HALF_AN_HOUR) is None
    assert guess(workspace, PASSWORD) is None


def test_the_audit_trail_is_searched_literally(any_workspace):
    audit.record(any_workspace, "analyst", "export", {"what": "bulletin", "series": 3, "dataset": None}, "127.0.0.1")
    audit.record(any_workspace, "viewer", "view", {"page": "/briefing", "zoom": "100%"})

    def found(*search):
        return audit.entries_table(any_workspace, audit.AuditFilter(*search))["details"].tolist()

    export, view = "what=bulletin series=3", "page=/briefing zoom=100%"
    assert found() == [view, export]
    assert found("ANALYST bulletin") == found("", "export") == [export]
    assert found("%") == [view]
    assert found("", None, date(2020, 1, 1), date(2020, 1, 2)) == []
    assert found("", None, schema.now().date() - timedelta(days=1), schema.now().date()) == [view, export]
