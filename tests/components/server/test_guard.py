"""Every route and callback of the real app, tried by everyone who must not have it."""

import gzip
import re
from collections import Counter

import dash
import pytest

from components.server import guard
from components.server.access import Role
from components.server.install import install
from core.accounts import audit
from tests.calling import Caller, notifications

PUBLIC_ROUTES = {
    "/_favicon.ico",
    "/assets/<path:filename>",
    "/health",
    "/sign-in",
    "/sign-in/provider",
    "/sign-in/provider/return",
    "/sign-out",
}
UNUSED_ROUTES = {"/_reload-hash", "/static/<path:filename>"}
VIEWER_ROUTES = r"/(|<path:path>|_dash-.+|password|basemap/.+|download/briefing/.+)"
VIEWER_PAGES = {"/briefing", "/studies", "/study", "/view", "/not-found-404"}
VIEWER_MODULES = r"dash\.dash|components\.server\.jobs|pages\.(briefing|view|studies\..+)"


@pytest.fixture
def app(shared_url):
    """The Dash app, after the first request has completed its list of callbacks."""
    from app import server

    Caller(shared_url).get("/health")
    return next(hook.args[0] for hook in server.before_request_funcs[None] if hasattr(hook, "args"))


def routes(app):
    return [(rule, guard.route_access(app.server, rule.endpoint)) for rule in app.server.url_map.iter_rules()]


def callbacks(app):
    return {name: guard.callback_access(app, name) for name, entry in app.callback_map.items() if "callback" in entry}


def example_path(rule):
    return re.sub(r"<[^>]+>", "1", re.sub(r"<any\((\w+)[^>]+>", r"\1", rule.rule))


def test_everything_declares_its_access_and_little_is_open(app):
    assert [name for name, access in callbacks(app).items() if not access or access.role is Role.PUBLIC] == []
    by_role = {role: set() for role in [None, *Role]}
    for rule, access in routes(app):
        by_role[access and access.role].add(rule.rule)
    assert by_role[None] == UNUSED_ROUTES
    assert by_role[Role.PUBLIC] == PUBLIC_ROUTES
    assert [rule for rule in by_role[Role.VIEWER] if not re.fullmatch(VIEWER_ROUTES, rule)] == []
    for_viewers = [name for name, access in callbacks(app).items() if access.role is Role.VIEWER]
    modules = {app.callback_map[name]["callback"].__module__ for name in for_viewers}
    assert [module for module in modules if not re.fullmatch(VIEWER_MODULES, module)] == []
    assert not any(callbacks(app)[name].writes for name in for_viewers)
    assert {page["path"] for page in dash.page_registry.values() if page["role"] < Role.ANALYST} == VIEWER_PAGES


def test_no_callback_silently_replaces_another(app_url):
    """Dash names a callback with no output after its inputs alone."""
    names = Counter(spec["output"] for spec in Caller(app_url).get("/_dash-dependencies").json())
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("role", [Role.PUBLIC, Role.VIEWER, Role.ANALYST])
def test_every_route_callback_and_page_refuses_a_lower_role(app, shared_url, signed_in, role):
    caller = Caller(shared_url) if role is Role.PUBLIC else signed_in(role.label)
    refusal = 401 if role is Role.PUBLIC else 403
    for rule, access in routes(app):
        for method in rule.methods if access is None or access.role > role else ():
            assert caller.request(method, example_path(rule)).status_code == (refusal if access else 403), rule
    closed = [name for name, access in callbacks(app).items() if access.role > role]
    assert closed
    for name in closed:
        assert caller.post(guard.CALLBACK_ENDPOINT, json={"output": name}).status_code == refusal, name
    for page in dash.page_registry.values():
        if Role.PUBLIC < role < page["role"] and page["path"] != "/":
            assert "may not open this page" in caller.page_text(page["path"]), page["path"]


def test_a_page_that_names_no_role_is_open_to_nobody(app_url, monkeypatch):
    monkeypatch.delitem(dash.page_registry["pages.data.layout"], "role")
    assert "may not open this page" in Caller(app_url).page_text("/data")
    assert '"/data"' not in Caller(app_url).page_text("/studies")


def test_the_only_job_that_a_viewer_can_start_is_the_briefings_search(app):
    jobs = [name for name, access in callbacks(app).items() if "-job-" in name and access.role is Role.VIEWER]
    assert jobs == ["briefing-job-ending.data"]


def test_what_forgets_to_declare_is_closed_even_on_a_desktop(app, monkeypatch):
    monkeypatch.setenv("THROUGHLINE_SIGN_IN", "off")
    monkeypatch.setattr(dash._get_app, "APP", app)
    forgetful = dash.Dash("forgetful")
    forgetful.layout = dash.html.Div(id="text")
    forgetful.callback(dash.Output("text", "children"), dash.Input("text", "id"))(lambda _: "case data")
    forgetful.server.add_url_rule("/download", "download", lambda: "case data")
    install(forgetful)
    client = forgetful.server.test_client()
    assert client.get("/").status_code == 200
    assert client.get("/download").status_code == 403
    assert client.post(guard.CALLBACK_ENDPOINT, json={"output": "text.children"}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "127.0.0.1.elsewhere.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_a_desktop_refuses_foreign_and_relayed_requests(app_url, headers):
    caller = Caller(app_url)
    assert caller.get("/_dash-layout", headers={"Origin": app_url}).status_code == 200
    assert caller.get("/_dash-layout", headers=headers).status_code == 403


def test_a_desktop_refuses_other_machines_but_follows_links(app_url):
    from app import server

    client = server.test_client()
    assert client.get("/", environ_base={"REMOTE_ADDR": "192.0.2.1"}).status_code == 403
    assert client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).status_code == 200


def test_a_public_address_requires_sign_in_and_fixes_host_and_origin(app_url, monkeypatch):
    monkeypatch.setenv("THROUGHLINE_URL", "https://crime.example")
    caller = Caller(app_url)
    assert caller.get("/_dash-layout").status_code == 401
    own = {"Host": "crime.example", "Origin": "https://crime.example"}
    assert caller.get("/sign-in", headers=own).status_code == 200
    assert caller.get("/sign-in", headers=own | {"Host": "elsewhere.example"}).status_code == 403
    assert caller.get("/sign-in", headers=own | {"Origin": "http://crime.example"}).status_code == 403
    assert caller.get("/health", headers={"Host": "balancer.example"}).status_code == 200


def test_a_body_that_the_guard_cannot_read_is_refused(app_url):
    caller, packed = Caller(app_url), {"Content-Encoding": "gzip", "Content-Type": "application/json"}
    assert caller.post(guard.CALLBACK_ENDPOINT, data=gzip.compress(b"{}"), headers=packed).status_code == 400
    assert caller.post(guard.CALLBACK_ENDPOINT, json=[]).status_code == 400


@pytest.mark.parametrize(
    ("tile_url", "source"),
    [
        (None, ""),
        ("https://{s}.tiles.example/{z}/{x}/{y}.png?key=1", " https://*.tiles.example"),
        ("http://tiles.example:8080/{z}/{x}/{y}", " http://tiles.example:8080"),
        ("https://tiles.example; script-src */{z}/{x}/{y}", ""),
    ],
)
def test_the_policy_allows_only_this_origin_and_the_chosen_tiles(app_url, workspace, tile_url, source):
    workspace.set_setting("tile_url", tile_url)
    response = Caller(app_url).get("/")
    policy = dict(part.split(" ", 1) for part in response.headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == "'self'"
    assert policy["img-src"] == f"'self' data: blob:{source}"
    assert re.fullmatch(r"'self'( 'sha256-\S+')+", policy["script-src"])
    assert response.headers["Cache-Control"] == "no-store"


def test_bad_input_becomes_a_notification_and_views_are_recorded(signed_in, workspace):
    administrator = signed_in("administrator")
    form = {"new-name.value": "viewer", "new-role.value": "viewer", "new-password.value": "short"}
    assert "12 to 256 characters" in notifications(administrator.call("add-account.n_clicks", form))[0]
    administrator.open("/admin")
    trail = audit.entries_table(workspace, audit.AuditFilter())
    assert trail[["user", "action", "address"]].to_numpy().tolist() == [
        ["administrator", "view", "127.0.0.1"],
        ["administrator", "sign-in", "127.0.0.1"],
    ]
