"""Finds the browser for the page's tests, and says how to start it."""

import os
import shutil

from selenium.webdriver.chrome.options import Options


def chromium_options():
    """The system's Chromium if there is one. Otherwise Selenium finds Chrome, or downloads its own."""
    options = Options()
    browser, driver = (
        shutil.which("chromium") or shutil.which("chromium-browser"),
        shutil.which("chromedriver"),
    )
    if browser and driver:
        options.binary_location = browser
        os.environ.setdefault("SE_CHROMEDRIVER", driver)
    os.environ.setdefault("SE_AVOID_STATS", "true")
    flags = [
        "--headless=new",
        "--use-angle=swiftshader",
        "--enable-unsafe-swiftshader",
        "--disable-gpu-compositing",  # only WebGL needs the emulated graphics card, which is slow
        "--renderer-process-limit=1",  # so that each new tab finds Plotly and Dash compiled
        "--no-first-run",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")  # Chromium will not start as root with its sandbox
    for flag in flags:
        options.add_argument(flag)
    return options
