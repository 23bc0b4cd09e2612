"""Starts a run in a process of its own, and listens to it."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

CHILD_COMMAND = (sys.executable, "-m", "desdl_scrapy.crawl.child")


class ChildRun:
    """`request` is what `run_script` takes. `hear` is given each line of the run's log.

    With `hears_output` it is given standard output too, which otherwise is this process's.
    """

    def __init__(
        self, request: Sequence[object], hear: Callable[[str], None], *, hears_output: bool = False
    ) -> None:
        self.process = subprocess.Popen(
            CHILD_COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE if hears_output else None,
            stderr=subprocess.STDOUT if hears_output else subprocess.PIPE,
            errors="replace",
            # Or it would get Ctrl-C twice, and Scrapy takes the second as "stop at once".
            start_new_session=True,
        )
        self._listener = threading.Thread(target=self._listen, args=(request, hear), daemon=True)
        self._listener.start()

    @property
    def is_running(self) -> bool:
        """Until its last line has been heard."""
        return self._listener.is_alive()

    def wait(self, seconds: float) -> None:
        self._listener.join(seconds)

    def _listen(self, request: Sequence[object], hear: Callable[[str], None]) -> None:
        with self.process as process:
            assert process.stdin
            with suppress(BrokenPipeError), process.stdin:
                json.dump(request, process.stdin)
            for line in process.stdout or process.stderr or ():
                hear(line)
