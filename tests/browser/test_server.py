"""Sign-in, administration and the job panel, as people meet them."""

import pandas as pd
import pytest

from core.accounts import accounts
from core.accounts.roles import Role
from core.casework.sharing import views
from core.jobs import jobs, workers
from core.storage import schema
from tests import town
from tests.services import PASSWORD


def sign_in(browser, name):
    browser.type("input[name=name]", name)
    browser.type("input[name=password]", PASSWORD)
    browser.click("form button")
    browser.find("#account")
    browser.settle()


@pytest.fixture
def administrator(browser, workspace, monkeypatch, quick_hashing):
    monkeypatch.delenv("THROUGHLINE_SIGN_IN")
    accounts.add_account(workspace, "administrator", Role.ADMINISTRATOR, PASSWORD)
    browser.driver.get(f"{browser.base_url}/admin")
    sign_in(browser, "administrator")
    return browser


def test_an_administrator_makes_an_account_and_reads_the_trail(administrator, workspace):
    browser = administrator
    browser.type("#new-name", "=<b>viewer</b>")
    browser.type("#new-password", PASSWORD)
    browser.press("Add account")
    browser.press("=<b>viewer</b>", "#accounts .ag-cell")
    browser.press("May sign in")
    browser.press("Save")
    browser.wait_for_text("Disabled", "#accounts")

    browser.press("Audit trail")
    browser.type("#audit-words", "added")
    browser.wait_for_text("1 found")
    browser.press("Export CSV")
    (exported,) = browser.until(lambda: list(browser.download_path.glob("*.csv")))
    assert pd.read_csv(exported)["details"].tolist() == ["change=added account==<b>viewer</b> role=viewer"]

    browser.click("#account button")
    browser.press("Sign out")
    browser.find("input[name=password]")
    browser.driver.get(f"{browser.base_url}/admin")
    assert browser.text("h1") == "Sign in"


def test_an_administrator_expires_and_revokes_a_link(administrator, workspace):
    with workspace.transaction() as db:
        db.execute(schema.views.insert().values(title="Skylights", snapshot=b"", body={"note": ""}))
    administrator.open("/admin?tab=links")
    administrator.press("Skylights", "#links .ag-cell")
    administrator.press("Set expiry")
    administrator.wait_for_text("Expires ", "#links")
    administrator.press("Revoke")
    administrator.wait_for_text("Revoked", "#links")
    assert not views.list_views(workspace)[0].is_open


def test_an_ended_session_leads_back_to_the_same_page(administrator, workspace):
    with workspace.transaction() as db:
        db.execute(schema.sessions.delete())
    administrator.press("Audit trail")
    sign_in(administrator, "administrator")
    assert administrator.text("h1") == "Administration"
    assert all("401" in error or "Response" in error for error in administrator.console_errors())


def test_a_job_says_that_it_is_queued_cancelled_failed_or_cut_off(browser, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "work_off", lambda workspace: None)
    monkeypatch.setattr(jobs, "SILENCE", jobs.KEEP)
    town.load(workspace, town.town_rows(), tmp_path)
    ahead = jobs.submit(workspace, "tests.core.jobs.job_work:add", {}, "someone else")
    browser.driver.get(f"{browser.base_url}/series")
    browser.wait_for_text("Queued behind 1 other job")
    browser.press("Cancel")
    browser.press("Start again")
    browser.wait_for_text("Queued behind 1 other job")
    (mine,) = [job.id for job in jobs.active_jobs(workspace) if job.id != ahead]

    jobs.end(workspace, mine, jobs.FAILED, "The job's own <b>sentence</b>.")
    browser.wait_for_text("The job's own <b>sentence</b>.", ".job-failure")

    browser.press("Start again")
    browser.wait_for_text("Queued behind 1 other job")
    browser.driver.set_network_conditions(offline=True, latency=0, throughput=0)
    browser.wait_for_text("The server is not answering", ".job-failure")
    assert not browser.find(".job-working").is_displayed()
    assert browser.console_errors()
