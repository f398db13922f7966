"""OpenID Connect, by Authlib: the authorisation-code flow with PKCE, state and nonce."""

import os
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import flask

from components.server import deployment
from core.errors import InputError

_VARIABLES = ("THROUGHLINE_OIDC_ISSUER", "THROUGHLINE_OIDC_CLIENT_ID", "THROUGHLINE_OIDC_CLIENT_SECRET")
_UNREACHABLE = "Your agency's sign-in service is not answering; try again, or tell an administrator."


def is_configured() -> bool:
    """Whether the administrator has named a provider."""
    return bool(os.environ.get(_VARIABLES[0]))


def provider_settings() -> tuple[str, str, str]:
    issuer, client_id, secret = (os.environ.get(variable, "") for variable in _VARIABLES)
    if not (issuer and client_id and secret and deployment.public_origin()):
        raise InputError(f"Sign-in through an identity provider needs {', '.join(_VARIABLES)} and THROUGHLINE_URL.")
    if not issuer.startswith("https://") and not deployment.is_loopback(urlsplit(issuer).hostname):
        raise InputError("THROUGHLINE_OIDC_ISSUER must start with https://; correct it.")
    return issuer, client_id, secret


def redirect_to_provider(return_path: str) -> flask.Response:
    """The first half of a sign-in."""
    try:
        return _client(*provider_settings()).authorize_redirect(f"{deployment.public_origin()}{return_path}")
    except OSError as error:
        raise InputError(_UNREACHABLE) from error


def vouched_identity() -> tuple[str, str | None]:
    """The second half: the lasting subject of a verified token, and the name it gives if that can be trusted."""
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    issuer, client_id, secret = provider_settings()
    expected = {"iss": {"essential": True, "value": issuer}, "aud": {"essential": True, "value": client_id}}
    try:
        claims = _client(issuer, client_id, secret).authorize_access_token(claims_options=expected)["userinfo"]
    except OSError as error:
        raise InputError(_UNREACHABLE) from error
    except (AuthlibBaseError, JoseError, KeyError, ValueError) as error:
        raise InputError("Your agency's sign-in service did not confirm who you are; try again.") from error
    name_claim = os.environ.get("THROUGHLINE_OIDC_NAME_CLAIM") or "email"
    unverified = name_claim == "email" and claims.get("email_verified") is not True
    return f"{issuer} {claims['sub']}", None if unverified else claims.get(name_claim)


@cache
def _client(issuer: str, client_id: str, secret: str) -> Any:
    from authlib.integrations.flask_client import OAuth

    return OAuth(flask.current_app).register(
        "provider",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email profile", "code_challenge_method": "S256", "default_timeout": 10},
    )
