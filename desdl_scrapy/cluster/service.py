"""What the long-running commands share: a log on standard error, and an orderly end."""

import logging
import signal
import threading

from desdl_scrapy.logs import printable


class _OneLine(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        return printable(super().formatMessage(record))


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logger = logging.getLogger("desdl")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)


def stop_on_signals(stopping: threading.Event) -> None:
    """The first signal asks for an orderly end, and a second ends the process at once."""

    def ask_to_stop(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # The interrupted thread may hold the event's lock.
        threading.Thread(target=stopping.set).start()

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and not (name == "SIGHUP" and signal.getsignal(number) is signal.SIG_IGN):
            signal.signal(number, ask_to_stop)
