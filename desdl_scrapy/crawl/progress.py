"""One line of live progress, when standard error is a terminal."""

import logging
import sys
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from desdl_scrapy.crawl.parts import report_of
from desdl_scrapy.runs.report import Report
from desdl_scrapy.words import plural


class ProgressExtension:
    def __init__(self, report: Report) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots")

        def draw() -> Spinner:
            spinner.update(text=Text(_describe(report)))
            return spinner

        self._live = Live(console=Console(file=sys.stderr), get_renderable=draw, transient=True)
        self._terminal = sys.stderr

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        feeds_terminal = sys.stdout.isatty() and "stdout:" in crawler.settings.getdict("FEEDS")
        if not sys.stderr.isatty() or feeds_terminal:
            raise NotConfigured
        extension = cls(report_of(crawler))
        crawler.signals.connect(extension.start, signals.spider_opened)
        crawler.signals.connect(extension.stop, signals.spider_closed)
        return extension

    def start(self) -> None:
        self._live.start()
        _move_log(self._terminal, sys.stderr)  # now Rich's, which prints above the live line

    def stop(self) -> None:
        _move_log(sys.stderr, self._terminal)
        self._live.stop()


def _move_log(old: object, new: object) -> None:
    for handler in logging.root.handlers:
        if isinstance(handler, logging.StreamHandler) and handler.stream is old:
            handler.setStream(new)


def _describe(report: Report) -> str:
    counts = report.counts
    records = plural(counts.records.total(), "record")
    failed = f", {counts.failed:,} failed" if counts.failed else ""
    return f"{report.script.name}: {counts.done:,} of {counts.invoked:,} pages, {records}{failed}"
