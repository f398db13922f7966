"""Controls change the address without Dash Pages seeing it. Links, Back and redrawing must still follow it."""

from core.accounts.audit import AuditFilter, entries_table


def test_each_arrival_draws_the_page_in_the_address_once(browser, workspace):
    def arrived(tab, count):
        browser.wait_for_text(tab, "[role=tab][aria-selected=true]")
        browser.settle()
        assert len(entries_table(workspace, AuditFilter("page=/admin"))) == count

    browser.open("/admin")
    arrived("Accounts", 1)
    browser.press("Shared links")
    arrived("Shared links", 1)
    browser.driver.back()
    arrived("Accounts", 2)
    browser.press("Audit trail")
    browser.until(lambda: "tab=audit" in browser.driver.current_url)
    browser.press("mi")
    arrived("Audit trail", 3)
    browser.press("Admin")
    arrived("Accounts", 4)
    browser.press("Shared links")
    browser.until(lambda: "tab=links" in browser.driver.current_url)
    browser.press("Admin")
    arrived("Accounts", 5)
    assert browser.driver.title == "Admin · Throughline"
