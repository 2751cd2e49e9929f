"""Drives `aiesim view` as a user would: in a real window, with xdotool. Run it under xvfb-run.

The window's title names the verdict, the selection and the cycle, and so tells what happened.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import struct
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

AIESIM = os.environ["AIESIM"]
NO_DISPLAY = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
PATIENCE_SECONDS = 30
BROADCAST = "scenarios/broadcast-deadlock/scenario.ini"


def xdotool(*words: object) -> str:
    command = ["xdotool", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def wait_for(look: Callable[[], str], pattern: str) -> str:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not re.search(pattern, seen := look()):
        if time.monotonic() > deadline:
            raise AssertionError(f"wanted {pattern!r}, saw {seen!r}")
        time.sleep(0.02)
    return seen


class Window:
    def __init__(self, case: unittest.TestCase, *arguments: str) -> None:
        self.process = subprocess.Popen([AIESIM, "view", *arguments])
        case.addCleanup(self.process.wait)
        case.addCleanup(self.process.kill)
        self.id = wait_for(lambda: xdotool("search", "--name", "at cycle"), r"^\d+$")
        xdotool("windowfocus", "--sync", self.id)

    def title(self, pattern: str = "") -> str:
        return wait_for(lambda: xdotool("getwindowname", self.id), pattern)

    def press(self, *keys: str) -> None:
        xdotool("key", *keys)

    def click(self, x: int, y: int) -> None:
        xdotool("mousemove", "--window", self.id, x, y, "click", 1)

    def quit(self) -> int:
        self.press("q")
        return self.process.wait(PATIENCE_SECONDS)


def row_y(height: int, row: int) -> int:
    """The middle of a timeline row: above the legend, and under the header and the ruler."""
    return round(height * 0.69) - 26 + 30 + 26 + 26 * row + 13


def other_than(title: str) -> str:
    return f"^(?!{re.escape(title)}$).+"


class InAWindow(unittest.TestCase):
    def test_each_design_at_each_size(self) -> None:
        designs = ("add-one", "dropped-pushes", "overwritten-bds", "arbiter-deadlock")
        for design, (width, height) in zip(designs, [(1280, 720), (1920, 1080)] * 2):
            window = Window(self, f"scenarios/{design}/scenario.ini", f"--size={width}x{height}")
            opening = window.title(": ok" if design == "add-one" else ": fault")
            window.press("Home", "c")
            start = window.title("controller at cycle 30,000")
            window.press("bracketright")
            window.title(other_than(start))
            window.press("bracketleft")
            window.title(re.escape(start))
            window.click(width - 200, row_y(height, 1))
            window.title("(shim|core) 0,.* at cycle (?!30,000)")
            if design != "add-one":
                window.press("n", "p")
                window.title(re.escape(opening))
            self.assertEqual(window.quit(), 0)

    def test_the_wait_chain_is_followed_and_the_window_resized(self) -> None:
        window = Window(self, BROADCAST, "--size=1280x720")
        window.press("c", "Return")
        window.title("shim 0,0 S2MM 0 @out")
        xdotool("windowsize", "--sync", window.id, 1700, 1000)
        window.press("Return")
        window.title("core 0,3 MM2S 0 @out")
        window.click(560, row_y(1000, 0))
        window.title("controller")
        self.assertEqual(window.quit(), 0)

    def test_a_race_switches_runs_and_plays(self) -> None:
        window = Window(self, "scenarios/queue-overflow.ini", "--size=1024x640", "--scale=1.5")
        window.title(r"race \(witness\)")
        window.press("r", "End")
        window.press("Home")
        start = window.title("race - .* at cycle 30,000")
        window.press("greater", "greater", "greater", "greater", "greater", "space")
        window.title(other_than(start))
        self.assertEqual(window.quit(), 0)

    def test_a_slow_input_gets_a_window_that_can_be_closed(self) -> None:
        process = subprocess.Popen([AIESIM, "view", "/dev/stdin"], stdin=subprocess.PIPE)
        with process:
            window = wait_for(lambda: xdotool("search", "--name", "^aiesim$"), r"^\d+$")
            xdotool("windowfocus", "--sync", window, "key", "q")
            self.assertEqual(process.wait(PATIENCE_SECONDS), 0)

    def test_a_changed_input_is_reloaded(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            design = Path(shutil.copy("scenarios/broadcast-deadlock/design.mlir", folder))
            window = Window(self, str(design))
            window.title(": fault")
            design.write_text(design.read_text().replace("2 : i32]", "6 : i32]"))
            window.title(": ok")
            self.assertEqual(window.quit(), 0)


def view(*arguments: str, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [AIESIM, "view", *arguments],
        env=NO_DISPLAY | environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        check=False,
    )


class WithoutAWindow(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.picture = self.folder / "picture.png"

    def screenshot(self, *arguments: str) -> bytes:
        done = view(BROADCAST, "--screenshot", str(self.picture), *arguments)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return self.picture.read_bytes()

    def test_a_screenshot_follows_its_options(self) -> None:
        large = self.screenshot("--size=1100x700", "--scale=2")
        self.assertEqual(struct.unpack(">II", large[16:24]), (2200, 1400))
        self.assertEqual(self.screenshot(), self.screenshot())
        self.assertNotEqual(self.screenshot(), self.screenshot("--at=30500"))

    def test_a_design_may_come_from_a_script_or_a_setting(self) -> None:
        design = "scenarios/add-one/design.mlir"
        python, script = self.folder / "python", self.folder / "design.py"
        answer = json.dumps({"designs": [Path(design).read_text()], "stop": None})
        python.write_text(f"#!/bin/sh\ncat <<'END'\n{answer}\nEND\n")
        python.chmod(0o700)
        script.touch()
        for given in (str(script), f"--set=design.mlir={design}"):
            done = view(given, "--screenshot", str(self.picture), AIESIM_PYTHON=str(python))
            self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_refusals_are_clear_and_write_nothing(self) -> None:
        (self.folder / "fonts.conf").write_text("<fontconfig/>")
        no_fonts = {"FONTCONFIG_FILE": str(self.folder / "fonts.conf")}
        shot = ("--screenshot", str(self.picture))
        for arguments, environment, words in (
            ((BROADCAST,), {}, "no display"),
            ((BROADCAST,), {"SDL_VIDEODRIVER": "offscreen"}, "no display"),
            ((BROADCAST, *shot), no_fonts, "--font"),
            ((BROADCAST, *shot, "--font", BROADCAST), {}, "as a font"),
            ((BROADCAST, *shot, "--at=soon"), {}, "--at"),
            ((BROADCAST, *shot, "--size=10x10"), {}, "--size"),
            ((BROADCAST, *shot, "--scale=9"), {}, "--scale"),
            ((BROADCAST, "--screenshot", str(self.folder / "a.gif")), {}, "FILE.png"),
            ((BROADCAST, "--screenshot", str(self.folder / "no" / "a.png")), {}, "a.png"),
            (("scenarios/missing-file.ini", *shot), {}, "error"),
        ):
            with self.subTest(arguments):
                done = view(*arguments, **environment)
                self.assertEqual(done.returncode, 2)
                self.assertIn(words, done.stderr)
                self.assertFalse(self.picture.exists())

    def test_timings_cover_every_zoom(self) -> None:
        timings = json.loads(view(BROADCAST, "--timings", "--size=1024x640").stdout)
        self.assertEqual(timings["frame_ms"], max(zoom["frame_ms"] for zoom in timings["zooms"]))
        self.assertLess(timings["zooms"][-1]["cycles"], 50)
        self.assertGreater(timings["zooms"][0]["cycles"], 5000)


if __name__ == "__main__":
    unittest.main()
