"""Makes sure that a run's process ends: at a second signal, and once its run is over."""

import ctypes
import os
import signal
import sys
import threading
from contextlib import suppress
from types import FrameType

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def end_at_second_signal() -> None:
    """Call it once Scrapy has its handlers. They need the event loop, which may be blocked."""
    stop_gracefully = signal.getsignal(signal.SIGTERM)
    if not callable(stop_gracefully):
        return

    def stop(number: int, frame: FrameType | None) -> None:
        stop_gracefully(number, frame)
        for each in _STOP_SIGNALS:
            signal.signal(each, signal.SIG_DFL)

    for each in _STOP_SIGNALS:
        signal.signal(each, stop)
        _handle_only_once(each)


def exit_within(seconds: float, status: int) -> None:
    """Python waits for its threads before it exits, and a DESDLet may have left one stuck."""

    def exit_now() -> None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(status)

    timer = threading.Timer(seconds, exit_now)
    timer.daemon = True
    timer.start()


def _handle_only_once(number: int) -> None:
    """Has the system reset the handler, since Python runs none while native code computes."""
    if sys.platform == "linux" and (install := getattr(ctypes.CDLL(None), "sysv_signal", None)):
        read_handler = ctypes.pythonapi.PyOS_getsig
        read_handler.restype = ctypes.c_void_p
        install(number, ctypes.c_void_p(read_handler(number)))
