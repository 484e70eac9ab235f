"""Fixtures that drive Chromium, which a folder's conftest.py imports."""

import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver

from tests.helpers import lacking


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    """Debian's. It can resolve no name, so it reaches nothing but this machine.

    One that outlived its module would be out of reach once ``loopback_only`` has been used.
    """
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        lacking("chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.unhandled_prompt_behavior = "ignore"
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for argument in (
        *("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--no-proxy-server"),
        *("--disable-background-networking", "--disable-component-update", "--mute-audio"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *("--window-size=1100,1000", f"--user-data-dir={tmp_path_factory.mktemp('profile')}"),
    ):
        options.add_argument(argument)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def browser(chromium, request):
    """With UVPLUGIN_SCREENSHOTS, that folder gets each test's last view."""
    first = chromium.current_window_handle
    chromium.switch_to.new_window("tab")
    chromium.get_log("browser")
    yield chromium
    if folder := os.environ.get("UVPLUGIN_SCREENSHOTS"):
        chromium.save_screenshot(str(Path(folder, f"{request.node.name[5:45]}.png")))
    errors = [e["message"] for e in chromium.get_log("browser") if e["source"] != "network"]
    chromium.execute_cdp_cmd("Target.closeTarget", {"targetId": chromium.current_window_handle})
    chromium.switch_to.window(first)
    assert not errors
