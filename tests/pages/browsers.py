"""Headless browsers that look up no host and send no statistics, and what the tests do with them."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest

# Selenium Manager is not needed, as each driver is named. Should it start, it downloads and reports nothing.
os.environ |= {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true", "SE_AVOID_BROWSER_DOWNLOAD": "true"}

PHONE, DESKTOP = 360, 1280
TAB, ENTER, ESCAPE, RIGHT, DOWN = "\ue004", "\ue007", "\ue00c", "\ue014", "\ue015"
LOOKING = Path(__file__).with_name("looking.js").read_text("utf-8")

CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-quic",
    "--disable-sync",
    "--disable-extensions",
    "--disable-smooth-scrolling",
    "--disable-features=SpareRendererForSitePerProcess,BackForwardCache",
    "--metrics-recording-only",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


def program(*names):
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {' or '.join(names)} on the PATH")
    return found


def start_chromium():
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in CHROMIUM_FLAGS:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    options.add_experimental_option("perfLoggingPrefs", {"enablePage": False})
    options.unhandled_prompt_behavior = "accept"
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def start_firefox(downloads):
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    saving = {"folderList": 2, "dir": str(downloads), "alwaysOpenPanel": False}
    for name, value in (FIREFOX_PREFERENCES | {f"browser.download.{key}": own for key, own in saving.items()}).items():
        options.set_preference(name, value)
    options.unhandled_prompt_behavior = "accept"
    session = webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))
    session.downloads = downloads
    return session


def wait_for(condition, what):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)
    return found


class Browser:
    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.opened = driver, downloads, set()
        self.run = driver.execute_script

    def open(self, path, fragment=""):
        """Returns the tab."""
        self.opened.add(path.as_uri())
        self.driver.get(path.as_uri() + fragment)
        return self.driver.current_window_handle

    def open_tab(self, path, fragment=""):
        self.driver.switch_to.new_window("tab")
        return self.open(path, fragment=fragment)

    def switch(self, tab):
        self.driver.switch_to.window(tab)

    def clear(self):
        first, *others = self.driver.window_handles
        for tab in others:
            self.switch(tab)
            self.driver.close()
        self.switch(first)
        # With another address, opening the same page again loads it afresh, whatever its fragment.
        self.run("try { localStorage.clear(); history.replaceState(null, '', '?left') } catch {}")
        for path in self.downloads.glob("*"):
            path.unlink()

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector)

    def look(self, question, *arguments):
        """Calls a function of looking.js."""
        return self.run(f"{LOOKING}; return {question}(...arguments)", *arguments)

    def flaws(self):
        """What sticks out of the page or its card, is cut off or overlaps, with every fold open."""
        return self.look("flaws")

    def missed_by_keyboard(self):
        """The controls that Tab does not reach, or that have no name or show no focus when it does."""
        self.press(TAB * self.look("watchFocus"))
        return self.look("missedByKeyboard")

    def click(self, selector):
        """With the mouse, clear of any bar that sticks to the window's edge."""
        self.run("document.querySelector(arguments[0]).scrollIntoView({ block: 'center' })", selector)
        self.find(selector).click()

    def press(self, keys):
        from selenium.webdriver import ActionChains

        ActionChains(self.driver).send_keys(keys).perform()

    def double_click(self, selector):
        from selenium.webdriver import ActionChains

        self.run("arguments[0].scrollIntoView({ block: 'center', behavior: 'instant' })", self.find(selector))
        ActionChains(self.driver).double_click(self.find(selector)).perform()

    def choose(self, selector, value):
        from selenium.webdriver.support.select import Select

        Select(self.find(selector)).select_by_visible_text(value)

    def download(self, name):
        path = self.downloads / name
        wait_for(lambda: path.exists() and path.stat().st_size, name)
        return path

    def save(self, selector):
        """Clicks, and returns the new file, whatever the browser names it."""
        earlier = set(self.downloads.glob("*.json"))
        self.click(selector)
        return self.download(wait_for(lambda: set(self.downloads.glob("*.json")) - earlier, "a file").pop().name)


class Chromium(Browser):
    def open(self, path, fragment="", width=DESKTOP, scheme="light", height=800):
        command = self.driver.execute_cdp_cmd
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        command("Emulation.setDeviceMetricsOverride", screen)
        command("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        command("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(self.downloads)})
        return super().open(path, fragment)

    def save(self, selector):
        """Under automation Chromium replaces a file of the same name, so each is numbered here as it would be."""
        saved = super().save(selector)
        number = len(list(self.downloads.glob("*.json")))
        return saved.rename(saved.with_stem(f"{saved.stem} ({number})"))

    def cpu_seconds(self):
        """Of the page's own thread, which a busy machine does not stretch as it does the clock."""
        self.driver.execute_cdp_cmd("Performance.enable", {})
        metrics = self.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    def requests(self):
        events = (json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance"))
        urls = {e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"}
        return {url for url in urls if not url.startswith(("data:", "blob:", "chrome"))}
