"""The page as a user handles it, and what the tests compare it with."""

import csv
import io
import os
import subprocess
import time
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("BS_BIN", ROOT / "target" / "release")).resolve()

# u = cos(sqrt(k) t)
OSCILLATOR = """\
title = "Oscillator"
parameters = { k = 4 }
time = { stop = 3.005, step = 0.005 }
output = { every = 0.05, columns = ["bob.u"] }
body = [{ name = "bob", mass = 1, u0 = 1 }]
spring = [{ name = "coil", from = "ground", to = "bob", k = "k" }]
"""


def example(name):
    return (ROOT / "examples" / f"{name}.toml").read_text()


def client(folder, *arguments):
    words = [BIN / "bs-client", *map(str, arguments)]
    return subprocess.run(words, cwd=folder, check=True, capture_output=True).stdout


def columns_of(table):
    header, *rows = csv.reader(io.StringIO(table.decode()))
    return {name: [float(row[place]) for row in rows] for place, name in enumerate(header)}


def until(attempt):
    deadline = time.monotonic() + 30
    while not (outcome := attempt()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return outcome


class Viewer:
    def __init__(self, page):
        self.page = page

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def open_tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def expect_phase(self, phase):
        expect(self["#phase"]).to_have_text(phase)

    def time(self):
        return float(self["#time"].inner_text())

    def rewind(self):
        """Step pauses a run that is under way, and Restart first makes it so."""
        expect(self["#picture"]).to_be_visible()
        self["#speed"].select_option(index=0)
        self.press("Restart")
        self.expect_phase("Playing")
        self.press("Pause")
        self.expect_phase("Paused")
        self.press("Step")
        until(lambda: self.time() > 0)
        self.press("Restart")
        expect(self["#time"]).to_have_text("0")
        self["#speed"].select_option(index=6)
        return self

    def finish(self):
        self["#speed"].select_option("fastest")
        self.press("Play")
        self.expect_phase("Finished")

    def play_past(self, t, speed=9):
        self["#speed"].select_option(index=speed)
        self.press("Play")
        until(lambda: self.time() > t)
        self.press("Pause")
        self.expect_phase("Paused")

    def save(self, what):
        with self.page.expect_download() as download:
            self.press(f"Save {what}")
        return Path(download.value.path()).read_bytes()

    def place_of(self, name, key="]"):
        """Goes through the bodies by key, or with } the springs, and reads where the marker is."""
        self.page.mouse.move(0, 0)
        self["#picture"].blur()
        self["#picture"].focus()
        for _ in range(100):
            self.page.keyboard.press(key)
            self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
            if self["#marker-name"].inner_text() == name:
                box = self["#marker"].bounding_box()
                return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        raise AssertionError(f"{name} is not drawn")

    def grab(self, name, across, down):
        x, y = self.place_of(name)
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + across, y + down, steps=3)

    def legend(self, column):
        return self[f'.legend button[name="{column}"]']

    def reading(self, column):
        text = self.legend(column).locator(".value").inner_text()
        return float(text.replace("−", "-") or "nan")

    def set(self, name, value):
        box = self.page.get_by_label(f"Exact value of {name}")
        box.fill(str(value))
        box.press("Enter")
