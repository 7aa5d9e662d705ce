import pytest
from dash.testing.browser import Browser

from tests.browser import chromium_options


def pytest_collection_modifyitems(items):
    """The browser tests go first. They are the long ones, and at the end they would leave a core idle."""
    items.sort(key=lambda item: "browser" not in item.fixturenames)


@pytest.fixture(scope="session")
def browser():
    """One Chromium for all tests, since starting it takes longer than most of them."""
    with Browser("chrome", options=[chromium_options()], percy_run=False, percy_finalize=False) as opened:
        opened.driver.implicitly_wait(0)
        yield opened


@pytest.fixture
def tab(browser, tmp_path):
    """A driver on a new tab that saves to `tmp_path / "downloads"`, and leaves no cookie behind."""
    driver, first = browser.driver, browser.driver.current_window_handle
    driver.switch_to.new_window("tab")
    saving = {"behavior": "allow", "downloadPath": str(tmp_path / "downloads")}
    driver.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
    driver.get_log("browser")
    yield driver
    for handle in set(driver.window_handles) - {first}:
        driver.switch_to.window(handle)
        driver.close()
    driver.switch_to.window(first)
    driver.execute_cdp_cmd("Network.clearBrowserCookies", {})
