"""How this server is deployed. Only its configuration decides that, never anything in a request."""

import gc
import ipaddress
import os
from datetime import timedelta
from urllib.parse import urlsplit

from core.configuration import whole_number
from core.errors import InputError

SIGN_IN_VARIABLE = "THROUGHLINE_SIGN_IN"


def configure_process() -> None:
    """What the command and the server set before NumPy and Dash are imported. The Python API leaves it alone."""
    # The engines' matrices are small, and requests and jobs already share the cores: BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ["REACT_VERSION"] = "19.2.4"  # Mantine draws nothing on Dash's default.
    gc.set_threshold(50_000)  # At the usual 700, collecting takes a sixth of the time that the libraries take to load.


def is_desktop() -> bool:
    """Whether this serves one person on loopback, with no sign-in. `serve` sets it; unset, sign-in is required."""
    return os.environ.get(SIGN_IN_VARIABLE) == "off" and public_origin() is None


def public_origin() -> str | None:
    """The scheme, host and port that people type, if the administrator has named them."""
    url = os.environ.get("THROUGHLINE_URL")
    if not url:
        return None
    origin = origin_of(url)
    if origin is None or urlsplit(url).path.strip("/"):
        raise InputError("THROUGHLINE_URL must be an address with no path, such as https://throughline.example.org.")
    return origin


def origin_of(url: str) -> str | None:
    """A web address's origin as a browser writes it; None for anything else."""
    try:
        parts = urlsplit(url.strip().lower())
    except ValueError:
        return None
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme)
    host = parts.netloc.rpartition("@")[2]
    return f"{parts.scheme}://{host.removesuffix(default_port)}" if default_port and host else None


def is_loopback(host: str | None) -> bool:
    """Whether a name or address can only mean this machine."""
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def idle_limit() -> timedelta:
    """How long a session lasts without a request."""
    return timedelta(minutes=whole_number("THROUGHLINE_IDLE_MINUTES", 30))


def trusted_proxies() -> int:
    """How many proxies stand in front, each adding its client's address to X-Forwarded-For."""
    return whole_number("THROUGHLINE_PROXIES", 0)
