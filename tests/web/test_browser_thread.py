import asyncio
import sys

from desdl_scrapy.web.browser.threads import LoopThread


def test_on_windows_the_browser_has_the_kind_of_loop_that_can_start_a_program(monkeypatch):
    class Proactor(asyncio.SelectorEventLoop):
        """Stands in for the class that only Windows has."""

    async def running_loop():
        return asyncio.get_running_loop()

    async def main():
        with monkeypatch.context() as windows:
            windows.setattr(sys, "platform", "win32")
            windows.setattr(asyncio, "ProactorEventLoop", Proactor, raising=False)
            thread = LoopThread()
        loop = await thread.run(running_loop())
        await thread.stop()
        return loop

    assert isinstance(asyncio.run(main()), Proactor)
