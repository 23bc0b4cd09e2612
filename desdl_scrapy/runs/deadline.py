"""The deadline for reading one page. A watchdog counts its time, and interrupts it by a signal.

Only the page's own time counts: not another page's, nor the time that the process was suspended.
"""

import asyncio
import types
from collections.abc import Coroutine, Generator, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, TypeVar

from desdl_scrapy.errors import Interruption, OverdueError

T = TypeVar("T")

TICK_SECONDS = 0.2


class Deadline:
    """`with` limits code that blocks, and `limit` a coroutine. Both raise OverdueError.

    0 seconds is no limit.
    """

    running: ClassVar["Deadline | None"] = None  # the one whose code has the event loop's thread

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.spent = 0.0
        self._is_paused = False
        self._awaited: asyncio.Future[Any] | None = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def overtime(self) -> float:
        return max(0.0, self.spent - self.seconds) if self.seconds else 0.0

    @classmethod
    @contextmanager
    def paused(cls) -> Iterator[None]:
        """The waits inside it, which have limits of their own, do not count for the page."""
        deadline = cls.running
        assert deadline is not None
        deadline._is_paused = True
        try:
            yield
        finally:
            deadline._is_paused = False

    def __enter__(self) -> None:
        Deadline.running = self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        Deadline.running = None
        if isinstance(error, Interruption):
            place = f", in {error.place}" if error.place else ""
            cause = f"it was not read within {self.seconds:g} s{place}"
            raise OverdueError(cause, cure="mend that, or raise DESDL_READ_TIMEOUT") from None

    @types.coroutine
    def limit(self, work: Coroutine[Any, Any, T]) -> Generator[Any, None, T]:
        """Stands between `work` and its task, to know when it runs and when it waits."""
        error: BaseException | None = None
        try:
            while True:
                with self:
                    try:
                        self._awaited = work.throw(error) if error else work.send(None)
                    except StopIteration as end:
                        result: T = end.value
                        return result
                self._timer = self._timer or self._tick_later()
                try:
                    yield self._awaited
                    error = None
                except BaseException as thrown:  # noqa: BLE001 (it is passed on to `work`)
                    error = thrown
                if self.overtime:
                    error = Interruption()
        finally:
            if self._timer:
                self._timer.cancel()

    def _tick_later(self) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        """A tick that comes late counts as one, since something else has blocked the loop."""
        self.spent += 0 if self._is_paused else TICK_SECONDS
        self._timer = self._tick_later()
        if self.overtime and self._awaited is not None:
            self._awaited.cancel()
