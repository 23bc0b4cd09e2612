"""Runs one script in this process, from its settings to its exit status."""

import asyncio
import gc
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

# It looks through every loaded module as it loads, so it goes before ours.
import scrapy.core.downloader.contextfactory  # noqa: F401
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.utils.conf import feed_process_params_from_cli

from desdl_scrapy.crawl.addon import Addon
from desdl_scrapy.crawl.feeds import allow_feeds
from desdl_scrapy.crawl.logs import quieten_logs
from desdl_scrapy.crawl.spider import ScriptSpider, spider_for
from desdl_scrapy.crawl.stopping import end_at_second_signal, exit_within
from desdl_scrapy.errors import InputError
from desdl_scrapy.logs import NOTICE, logger
from desdl_scrapy.project import project_settings
from desdl_scrapy.runs.report import Report
from desdl_scrapy.script.settings import TUNING, check_setting

# Most of what a crawl allocates is freed by reference counts, so collections can be rare.
_COLLECT_EVERY = 50_000


def run_script(
    file: Path,
    arguments: Mapping[str, str],
    overrides: Mapping[str, Any],
    append_to: Sequence[str] = (),
    overwrite: Sequence[str] = (),
) -> Report:
    """What `scrapy crawl` does, for any script, in or out of a project. Once in a process."""
    settings = Settings(project_settings())
    spider = spider_for(file)
    settings.setdefault_in_component_priority_dict("ADDONS", Addon, 0)
    settings.setdict(dict(overrides), priority="cmdline")
    if append_to or overwrite:
        allow_feeds(settings, append_to, overwrite)
        try:
            feeds = feed_process_params_from_cli(
                settings, list(append_to), overwrite_output=list(overwrite)
            )
        except UsageError as error:
            raise InputError(str(error)) from error
        settings.set("FEEDS", feeds, priority="cmdline")
    return run_to_end(AsyncCrawlerProcess(settings), spider, arguments)


def run_to_end(
    process: AsyncCrawlerProcess, spider: type[ScriptSpider], arguments: Mapping[str, str]
) -> Report:
    """Raises what stopped it from starting; else prints its summary."""
    for name in TUNING:
        if isinstance(value := process.settings.get(name), str) and value:
            check_setting(name, value)
    crawler = process.create_crawler(spider)
    quieten_logs()
    crawling = process.crawl(crawler, **arguments)
    gc.freeze()
    gc.set_threshold(_COLLECT_EVERY)
    gc.enable()
    asyncio.get_event_loop().call_soon(end_at_second_signal)
    process.start()
    # So that Python flushes, as it exits, a file that a pipeline has left open. It frees nothing
    # that is frozen, and closes a file before its buffer unless a collection has ordered them.
    gc.collect()
    gc.unfreeze()
    if crawling.done():
        crawling.result()
    assert isinstance(crawler.spider, ScriptSpider)
    report = crawler.spider.report
    if any(name.startswith("feedexport/failed_count") for name in crawler.stats.get_stats()):
        report.errors.append("a feed could not be written")
    else:
        report.feeds = [str(uri) for uri in crawler.settings.getdict("FEEDS") if uri != "stdout:"]
    summary = report.summary()
    print(summary, file=sys.stderr)
    if crawler.settings["LOG_FILE"]:
        logger.log(NOTICE, "%s", summary)
    if seconds := crawler.settings.getfloat("DESDL_READ_TIMEOUT"):
        exit_within(seconds, report.exit_code)
    return report
