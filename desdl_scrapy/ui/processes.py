"""The crawls that the interface has started, each in a process of its own."""

import signal
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from desdl_scrapy.crawl.child_run import ChildRun

STOP_SECONDS = 20
_LINES_KEPT = 2000


class Crawl(ChildRun):
    def __init__(
        self,
        script: Path,
        arguments: Mapping[str, str],
        settings: Mapping[str, Any],
        feed: Path | None = None,
    ) -> None:
        self.is_stopping = False
        self._lines: deque[str] = deque(maxlen=_LINES_KEPT)
        request = [str(script), dict(arguments), dict(settings), [], [str(feed)] if feed else []]
        super().__init__(request, self._lines.append, hears_output=True)

    @property
    def exit_code(self) -> int | None:
        return self.process.returncode

    @property
    def log(self) -> str:
        return "".join(self._lines.copy())

    def stop(self) -> None:
        """Gracefully, so that the run can be resumed."""
        if not self.is_stopping:
            self.is_stopping = True
            self.process.send_signal(signal.SIGINT)

    def finish(self, patience: float = 0) -> None:
        """Waits for its end; after `patience` seconds it is stopped, and at last killed."""
        self.wait(patience)
        if self.is_running:
            self.stop()
            self.wait(STOP_SECONDS)
            self.process.kill()
