import io
from datetime import timedelta

import pytest

from cli import main
from core.accounts import accounts, audit, sessions
from core.accounts.roles import Role
from core.storage import schema
from tests.calling import Caller
from tests.services import PASSWORD


def is_signed_in(caller):
    return caller.get("/_dash-layout").status_code == 200


def test_the_first_administrator_comes_from_a_command(shared_url, workspace, monkeypatch):
    assert accounts.list_accounts(workspace) == []
    for name in ("administrator", "analyst"):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\n"))
        main(["add-user", name])
    assert [account.user.role for account in accounts.list_accounts(workspace)] == [Role.ADMINISTRATOR, Role.ANALYST]
    monkeypatch.setattr("sys.stdin", io.StringIO("another long password\n"))
    main(["reset-password", "analyst"])
    assert Caller(shared_url).sign_in("administrator", PASSWORD).status_code == 303
    assert Caller(shared_url).sign_in("analyst", "another long password").status_code == 303


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/view/1?a=b", "/view/1?a=b"), ("//elsewhere.example", "/"), ("/\\elsewhere.example", "/"), ("/\t/a", "/")],
)
def test_sign_in_leads_on_only_to_this_server(signed_in, wanted, reached):
    form = {"name": "viewer", "password": PASSWORD}
    assert signed_in("viewer").post("/sign-in", params={"next": wanted}, data=form).headers["Location"] == reached


def test_refusals_read_alike_and_record_no_typed_text(signed_in, shared_url, workspace):
    signed_in("analyst")
    for name in ("analyst", "<b>typed in the wrong box"):
        response = Caller(shared_url).sign_in(name, "a wrong password")
        assert response.status_code == 401
        assert accounts.REFUSED in response.text
        assert "<b>" not in response.text
    refused = audit.entries_table(workspace, audit.AuditFilter(action="sign-in refused"))["details"].tolist()
    assert refused == ["method=password account=unknown", "method=password account=analyst"]


def test_the_cookie_is_hidden_from_scripts_and_secure_behind_tls(signed_in, monkeypatch):
    caller = signed_in("viewer")
    monkeypatch.setenv("THROUGHLINE_URL", "https://crime.example")
    flags = set(caller.sign_in("viewer", PASSWORD).headers["Set-Cookie"].split("; "))
    assert flags >= {"HttpOnly", "Secure", "SameSite=Lax"}


def test_a_copied_cookie_dies_with_its_session(signed_in, shared_url):
    caller, copy = signed_in("analyst"), Caller(shared_url)
    copy.cookies.update(caller.cookies.get_dict())
    assert is_signed_in(copy)
    caller.post("/sign-out")
    assert not is_signed_in(copy)


def test_an_idle_session_ends(signed_in, monkeypatch):
    caller = signed_in("analyst")
    monkeypatch.setenv("THROUGHLINE_IDLE_MINUTES", "5")
    monkeypatch.setattr(sessions, "now", lambda: schema.now() + timedelta(minutes=6))
    assert not is_signed_in(caller)


def test_changing_a_password_needs_the_old_one_and_signs_out_other_browsers(signed_in, shared_url):
    caller, other = signed_in("viewer"), Caller(shared_url)
    other.sign_in("viewer", PASSWORD)
    new = {"new": "another long password", "repeated": "another long password"}
    assert caller.post("/password", data=new | {"password": "a wrong password"}).status_code == 400
    assert caller.post("/password", data=new | {"password": PASSWORD}).status_code == 303
    assert (is_signed_in(caller), is_signed_in(other)) == (True, False)
