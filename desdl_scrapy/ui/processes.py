"""The crawls that the interface has started, each in a process of its own."""

import json
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

STOP_SECONDS = 20
_LINES_KEPT = 2000


class Crawl:
    def __init__(
        self,
        script: Path,
        arguments: Mapping[str, str],
        settings: Mapping[str, Any],
        feed: Path | None = None,
    ) -> None:
        self.is_stopping = False
        self._lines: deque[str] = deque(maxlen=_LINES_KEPT)
        self._process = subprocess.Popen(
            [sys.executable, "-m", "desdl_scrapy.crawl.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,  # else Ctrl-C reaches it twice, and a second one is abrupt
        )
        request = [str(script), dict(arguments), dict(settings), [], [str(feed)] if feed else []]
        self._reader = threading.Thread(target=self._attend, args=[request], daemon=True)
        self._reader.start()

    @property
    def is_running(self) -> bool:
        return self._reader.is_alive()

    @property
    def exit_code(self) -> int | None:
        return self._process.returncode

    @property
    def log(self) -> str:
        return "".join(self._lines.copy())

    def stop(self) -> None:
        """Gracefully, so that the run can be resumed."""
        if not self.is_stopping:
            self.is_stopping = True
            self._process.send_signal(signal.SIGINT)

    def finish(self, patience: float = 0) -> None:
        """Waits for its end; after `patience` seconds it is stopped, and at last killed."""
        self._reader.join(patience)
        if self.is_running:
            self.stop()
            self._reader.join(STOP_SECONDS)
            self._process.kill()

    def _attend(self, request: list[Any]) -> None:
        assert self._process.stdin and self._process.stdout
        with self._process as process:
            with self._process.stdin as stdin:
                json.dump(request, stdin)
            for line in self._process.stdout:
                self._lines.append(line)
            process.wait()
