"""Starts the browsers in which the tests open pages, and measures what those show."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import time
from base64 import b64decode
from contextlib import contextmanager

import pytest

WIDTHS = [1280, 375]
PATIENCE_S = 120  # only a failing test waits so long
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
    "dom.ipc.processPrelaunch.enabled": False,  # spare processes only cost time
    "focusmanager.testmode": True,  # a window that nobody sees still has the focus
    "layout.css.prefers-color-scheme.content-override": 0,  # dark
}
# Whether an element is on the screen, with nothing lying over its middle.
IS_IN_SIGHT = """e => {
    const { x, y, width, height } = e.getBoundingClientRect();
    return e.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""
# What is wider than its place: the page, a table, or a label of a plot.
OVERFLOWING = """() => {
    const boxes = [document.documentElement, ...document.querySelectorAll(".scroll, .hours th")];
    const labels = [...document.querySelectorAll("svg text")].filter((text) => {
        const [own, plot] = [text, text.closest("svg")].map((e) => e.getBoundingClientRect());
        return own.left < plot.left - 1 || own.right > plot.right + 1;
    });
    const found = [...boxes.filter((e) => e.scrollWidth > e.clientWidth), ...labels];
    return found.map((e) => e.outerHTML.slice(0, 80));
}"""
# The contrast of each text, line and key to a line with what lies behind it, by WCAG's formula.
CONTRASTS = """() => {
    const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
    const light = (colour) => {
        const [r, g, b] = channels(colour).map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (e) => {
        const colour = getComputedStyle(e).backgroundColor;
        return channels(colour)[3] === 0 ? behind(e.parentElement) : colour;
    };
    const contrast = (e, property) => {
        const [a, b] = [getComputedStyle(e)[property], behind(e)].map(light);
        return [Math.max(a / b, b / a), e.outerHTML.slice(0, 80)];
    };
    const shown = (selector) => [...document.querySelectorAll(selector)].filter(
        (e) => e.checkVisibility());
    const texts = shown("body :not(.table > span)").filter(
        (e) => [...e.childNodes].some((node) => node.nodeType === 3 && node.data.trim()));
    return {
        page: light(behind(document.body)),
        texts: texts.map((e) => contrast(e, e.matches("text") ? "fill" : "color")),
        rules: shown("path.rule, path.arrow").map((e) => contrast(e, "stroke")),
        areas: shown("path.area").map((e) => contrast(e, "fill")),
    };
}"""


def assert_legible(page, scheme):
    found = page.evaluate(CONTRASTS)
    assert (found["page"] < 0.1) == (scheme == "dark")
    assert min(found["texts"])[0] >= 4.5, min(found["texts"])
    assert min(found["rules"])[0] >= 3, min(found["rules"])
    if scheme == "dark":
        assert not [area for area in found["areas"] if area[0] < 3]


def installed(*names):
    """Return the first of these programs on the PATH. With none, the test skips, or fails in CI."""
    for path in filter(None, map(shutil.which, names)):
        return path
    give_up = pytest.fail if os.environ.get("REQUIRE_BROWSERS") else pytest.skip
    give_up(f"no {names[0]} on the PATH")


def printed_grids(pdf, pits):
    """Return each part of a grid on each sheet: how many hours head it, and the pits below them."""
    command = [installed("pdftotext"), "-layout", "-", "-"]
    text = subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()
    parts = []
    for sheet in text.split("\f"):
        parts.append((0, []))
        for line in sheet.splitlines():
            if (hours := len(set(re.findall(r"\d\d:00", line)))) > 12:
                parts.append((hours, []))
            elif len(words := line.split()) > 24 and words[0] in pits:
                parts[-1][1].append(words[0])
    return [part for part in parts if any(part)]


@contextmanager
def chromium():
    path = installed("chromium", "google-chrome")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


def eventually(find):
    """Return the first true value that `find` gives, or else its last."""
    deadline = time.monotonic() + PATIENCE_S
    while not (found := find()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return found


@contextmanager
def firefox(folder):
    """Start Firefox offline and in its dark scheme, with a new profile in `folder`."""
    command = [installed("firefox-esr", "firefox"), "--headless", "--offline", "--no-remote"]
    command += ["--profile", folder, "--remote-debugging-port=0"]
    lines = [f'user_pref("{k}", {json.dumps(v)});\n' for k, v in FIREFOX_PREFERENCES.items()]
    (folder / "user.js").write_text("".join(lines))
    log, at_home = folder / "log", os.environ | {"HOME": str(folder)}
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=at_home) as process,
        asyncio.Runner() as runner,
    ):
        try:
            address = eventually(lambda: re.search(r"ws://127\.0\.0\.1:\d+\s", log.read_text()))
            assert address, log.read_text()
            tab = FirefoxTab(runner, f"{address[0].strip()}/session")
            yield tab
            tab.send("browser.close")
            process.wait(PATIENCE_S)
        finally:
            process.kill()


class FirefoxTab:
    """A tab that is driven by WebDriver BiDi, as Playwright cannot drive Debian's Firefox."""

    def __init__(self, runner, address):
        from tornado.websocket import websocket_connect

        async def connect():
            return await websocket_connect(address, connect_timeout=PATIENCE_S)

        self._runner, self._socket, self.console = runner, runner.run(connect()), []
        self.send("session.new", capabilities={})
        self._tab = self.send("browsingContext.create", type="tab")["context"]
        self.send("session.subscribe", events=["log.entryAdded"], contexts=[self._tab])

    def send(self, method, **params):
        command = {"id": 1, "method": method, "params": params}

        async def exchange():
            await self._socket.write_message(json.dumps(command))
            while (reply := json.loads(await self._socket.read_message()))["type"] == "event":
                self.console.append(reply["params"]["text"])
            assert reply["type"] == "success", reply
            return reply["result"]

        return self._runner.run(asyncio.wait_for(exchange(), PATIENCE_S))

    def open(self, path, width):
        size = {"width": width, "height": 800}
        self.send("browsingContext.setViewport", context=self._tab, viewport=size)
        for url in ("about:blank", path.as_uri()):  # or the same page would keep its state
            self.send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, function, selector="html"):
        """Return what a function of JavaScript gives for the first element that matches."""
        call = f"({function})(document.querySelector({json.dumps(selector)}))"
        script = f"Promise.resolve({call}).then((value) => JSON.stringify(value ?? null))"
        target = {"context": self._tab}
        found = self.send("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert found["type"] == "success", found
        return json.loads(found["result"]["value"])

    def expect(self, selector, pattern):
        """Wait until the first element that matches is shown, with text that matches."""

        def text():
            return self.evaluate("e => e.checkVisibility() ? e.innerText : ''", selector)

        assert eventually(lambda: re.match(pattern, text())), text()

    def click(self, selector, pointer="mouse"):
        once_drawn = """async (e) => {
            e.scrollIntoView({ block: "center" });
            for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
            const { x, y, width, height } = e.getBoundingClientRect();
            return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
        }"""
        steps = [{"type": "pointerMove", **self.evaluate(once_drawn, selector)}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act(type="pointer", id=pointer, parameters={"pointerType": pointer}, actions=steps)

    def type(self, selector, keys):
        self.evaluate("e => e.focus()", selector)
        steps = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self._act(type="key", id="keyboard", actions=steps)

    def _act(self, **source):
        self.send("input.performActions", context=self._tab, actions=[source])

    def go_back(self):
        self.send("browsingContext.traverseHistory", context=self._tab, delta=-1)

    def pdf(self, height_cm):
        sheet = {"width": 21, "height": height_cm}
        return b64decode(self.send("browsingContext.print", context=self._tab, page=sheet)["data"])
