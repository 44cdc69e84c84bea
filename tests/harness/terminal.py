"""Runs the command under test on a pseudo-terminal, as a person would."""

import contextlib
import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time

from harness.command import NEAP

PATIENCE = 60
CONTROL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z@]|[\r\a]")


class Terminal:
    def __init__(self, home, *args, env=None):
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        own = {"HOME": str(home), "XDG_STATE_HOME": "", "TERM": "xterm", "LC_ALL": "C.UTF-8"}
        self.process = subprocess.Popen(
            ["setsid", "--ctty", NEAP, *map(str, args)],  # Ctrl-C needs a controlling terminal
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=home,
            env=os.environ | own | {"NO_COLOR": ""} | (env or {}),
        )
        os.close(slave)
        self.received, self.position = b"", 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def receive(self, deadline):
        """False once the command has closed the terminal."""
        ready, _, _ = select.select([self.master], [], [], max(0, deadline - time.monotonic()))
        assert ready, f"nothing came after {self.received[self.position :]!r}"
        with contextlib.suppress(OSError):
            self.received += os.read(self.master, 65536)
            return True
        return False

    def until(self, text):
        """Waits for some text, and gives all up to its end, without control codes."""
        deadline = time.monotonic() + PATIENCE
        while (found := self.received.find(text.encode(), self.position)) < 0:
            assert self.receive(deadline), f"it ended after {self.received[self.position :]!r}"
        start, self.position = self.position, found + len(text.encode())
        return CONTROL_CODE.sub("", self.received[start : self.position].decode())

    def prompt(self, text="neap> "):
        """Waits until the editor is taking keys, which it starts to do after it has prompted."""
        shown = self.until(text)
        deadline = time.monotonic() + PATIENCE
        while termios.tcgetattr(self.master)[3] & termios.ICANON:
            assert time.monotonic() < deadline
            time.sleep(0.001)
        return shown

    def enter(self, keys):
        """Types keys and Enter, and gives the lines printed before the next prompt."""
        self.type(keys + "\r")
        self.until("\x1b[?2004l")
        return self.prompt().splitlines()[:-1]

    def finish(self):
        """Waits for the end, and gives the exit status."""
        deadline = time.monotonic() + PATIENCE
        while self.receive(deadline):
            pass
        return self.process.wait(PATIENCE)
