"""What the command shows only on a terminal."""

import os
import pty
import select
import subprocess
import unittest

import aiesim

SCENARIO = aiesim.EXAMPLES / "relay.ini"
PATIENCE = 60  # seconds; it only keeps a failing test from hanging


def read_until(terminal, end):
    shown = b""
    while not shown.endswith(end) and select.select([terminal], [], [], PATIENCE)[0]:
        shown += os.read(terminal, 4096)
    return shown


class Progress(unittest.TestCase):
    def test_a_long_wait_gets_a_line_that_is_erased_at_the_end(self):
        try:
            terminal, errors = pty.openpty()
        except OSError:
            self.skipTest("no terminal can be opened, as in a chroot without /dev/pts")
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, errors)
        command = [os.environ["AIESIM"], "-"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors) as run:
            waiting = read_until(terminal, b"\033[K")
            report, _ = run.communicate(SCENARIO.read_bytes())
        self.assertRegex(waiting, rb"^\r[a-z ]+ \(\d+ s\)\033\[K")
        self.assertTrue(read_until(terminal, b"\r\033[K").endswith(b"\r\033[K"))
        self.assertEqual(run.returncode, 0)
        self.assertNotIn(b"\r", report)
