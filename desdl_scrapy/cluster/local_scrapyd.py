"""Runs a Scrapyd that ends, with its jobs, when `desdl cluster` does, even by `kill -9`."""

import os
import runpy
import signal
import sys
import threading


def _end_with_parent() -> None:
    """The parent holds the other end of standard input, and never writes to it."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    runpy.run_module("scrapyd", run_name="__main__")
