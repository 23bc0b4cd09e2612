import asyncio
import time
from contextlib import suppress

import pytest

from desdl_scrapy.errors import OverdueError
from desdl_scrapy.runs.deadline import Deadline


def test_work_within_its_deadline_gives_its_result_or_its_own_error():
    async def main():
        assert await Deadline(5).limit(asyncio.sleep(0.01, "done")) == "done"
        with pytest.raises(TimeoutError):
            await Deadline(5).limit(asyncio.wait_for(asyncio.Event().wait(), 0.01))

    asyncio.run(main())


def test_a_wait_past_the_deadline_is_ended_through_any_except_exception():
    async def stubborn():
        while True:
            with suppress(Exception):
                await asyncio.Event().wait()

    async def main():
        await Deadline(0.1).limit(stubborn())

    with pytest.raises(OverdueError, match=r"not read within 0\.1 s"):
        asyncio.run(main())


def test_the_time_for_which_another_page_blocks_the_loop_does_not_count():
    async def main():
        asyncio.get_running_loop().call_soon(time.sleep, 1)
        return await Deadline(0.7).limit(asyncio.sleep(1.1, "done"))

    assert asyncio.run(main()) == "done"
