"""OpenID Connect against a small provider on loopback, which checks the client's secret and PKCE."""

import threading
import time
from urllib.parse import parse_qsl, urlsplit

import flask
import pytest
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import RSAKey
from werkzeug.serving import make_server

from core.accounts import accounts
from core.accounts.roles import Role
from tests.calling import Caller
from tests.services import PASSWORD

KEY = RSAKey.generate_key(2048, {"kid": "1"})
NAME = "analyst@agency.example"


class Provider:
    def __init__(self):
        app = flask.Flask("provider")
        app.get("/.well-known/openid-configuration", endpoint="about")(self.about)
        app.get("/keys", endpoint="keys")(lambda: {"keys": [KEY.as_dict(private=False)]})
        app.post("/token")(self.token)
        self.server = make_server("127.0.0.1", 0, app, threaded=True)
        self.issuer = f"http://127.0.0.1:{self.server.port}"

    def about(self):
        paths = {"authorization_endpoint": "/authorise", "token_endpoint": "/token", "jwks_uri": "/keys"}
        return {name: self.issuer + path for name, path in paths.items()} | {"issuer": self.issuer}

    def token(self):
        request = flask.request
        proven = create_s256_code_challenge(request.form["code_verifier"]) == self.asked["code_challenge"]
        if not proven or request.authorization.password != "client-secret":
            return {"error": "invalid_grant"}, 400
        claims = {"iss": self.issuer, "aud": "throughline", "sub": "17", "nonce": self.asked["nonce"]}
        claims |= {"iat": int(time.time()), "exp": int(time.time()) + 300, "email": NAME, "email_verified": True}
        id_token = jwt.encode({"alg": "RS256", "kid": "1"}, claims | self.claims, self.key)
        return {"access_token": "unused", "token_type": "Bearer", "id_token": id_token}

    def sign_in(self, url, key=KEY, state=None, **claims):
        """Go through a whole sign-in in a new browser. Returns where it leads, or None if refused."""
        caller = Caller(url)
        leaving = urlsplit(caller.get("/sign-in/provider?next=/studies").headers["Location"])
        self.asked, self.key, self.claims = dict(parse_qsl(leaving.query)), key, claims
        back = self.asked["redirect_uri"].removeprefix(url)
        response = caller.get(back, params={"code": "1", "state": state or self.asked["state"]})
        admitted = caller.get("/_dash-layout").status_code == 200
        assert response.status_code == (303 if admitted else 401)
        return response.headers.get("Location")


@pytest.fixture
def provider(shared_url, workspace, monkeypatch):
    provider = Provider()
    threading.Thread(target=provider.server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("THROUGHLINE_URL", shared_url)
    monkeypatch.setenv("THROUGHLINE_OIDC_ISSUER", provider.issuer)
    monkeypatch.setenv("THROUGHLINE_OIDC_CLIENT_ID", "throughline")
    monkeypatch.setenv("THROUGHLINE_OIDC_CLIENT_SECRET", "client-secret")
    accounts.add_account(workspace, NAME, Role.ANALYST, None)
    yield provider
    provider.server.shutdown()
    provider.server.server_close()


def test_an_account_follows_the_person_not_the_address(provider, shared_url):
    assert "Sign in through your agency" in Caller(shared_url).get("/sign-in").text
    assert provider.sign_in(shared_url) == "/studies"
    assert provider.sign_in(shared_url, email="renamed@agency.example") == "/studies"
    assert provider.sign_in(shared_url, sub="18") is None
    assert Caller(shared_url).sign_in(NAME, "").status_code == 401


@pytest.mark.parametrize(
    "fault",
    [
        {"aud": "another client"},
        {"iss": "https://elsewhere.example"},
        {"nonce": "replayed"},
        {"exp": 1},
        {"state": "another browser's"},
        {"key": RSAKey.generate_key(2048)},
        {"email_verified": False},
        {"email": "stranger@agency.example"},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_a_faulty_token_admits_nobody(provider, shared_url, fault):
    assert provider.sign_in(shared_url, **fault) is None
    assert provider.sign_in(shared_url) == "/studies"


def test_the_provider_opens_no_disabled_or_password_account(provider, shared_url, workspace):
    accounts.add_account(workspace, "administrator", Role.ADMINISTRATOR, PASSWORD)
    assert provider.sign_in(shared_url, email="administrator") is None
    accounts.change_account(workspace, accounts.find_account(workspace, NAME).user.id, Role.ANALYST, disabled=True)
    assert provider.sign_in(shared_url) is None
