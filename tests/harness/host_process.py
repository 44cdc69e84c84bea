"""Python as a host of libneap, in a process of its own."""

import sys
from pathlib import Path

import pytest

from harness.command import IS_EMULATED, NEAP

LIBRARY = Path(NEAP).with_name("libneap.so")
needs_plain_library = pytest.mark.skipif(
    IS_EMULATED or b"san_init" in LIBRARY.read_bytes(),
    reason="Python cannot load a library that is sanitised, or for another processor",
)
PRELUDE = f"""
import ctypes, os, threading
neap, vm = ctypes.CDLL({str(LIBRARY)!r}), ctypes.c_void_p()
neap.neap_error.restype = ctypes.c_char_p
assert not neap.neap_open(None, ctypes.byref(vm))

def run(code):
    if neap.neap_run_string(vm, (code + "; io.flush()").encode(), None):
        print(neap.neap_error(vm).decode().splitlines()[0], flush=True)

def run_in_thread(code):
    thread = threading.Thread(target=run, args=[code])
    thread.start()
    thread.join()

run("np = require 'neap'")
"""


def host_command(code):
    """The code has `run` and `run_in_thread`, which take Lua and print any error."""
    return [sys.executable, "-S", "-c", PRELUDE + code]
