"""`scrapy crawl`, with the summary and the exit status of `desdl run`."""

import argparse
import sys

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError

from desdl_scrapy.crawl.feeds import allow_feeds
from desdl_scrapy.crawl.launch import run_to_end
from desdl_scrapy.crawl.spider import ScriptSpider
from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.logs import logger
from desdl_scrapy.project import CONFIG_FILE, project_root, project_settings


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        if (project_root() / CONFIG_FILE).is_file():
            self.settings.setdict(project_settings(), priority="project")  # as `desdl run` has them
        try:
            allow_feeds(self.settings, opts.output or (), opts.overwrite_output or ())
        except InputError as error:
            raise UsageError(str(error), print_help=False) from error
        super().process_options(args, opts)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert process is not None
        try:
            spider = process.spider_loader.load(args[0]) if len(args) == 1 else None
            if not (spider and issubclass(spider, ScriptSpider)):
                super().run(args, opts)
            elif isinstance(process, AsyncCrawlerProcess):
                self.exitcode = run_to_end(process, spider, opts.spargs).exit_code
            else:
                raise InputError("a script needs the asyncio reactor", cure="unset TWISTED_REACTOR")
        except DesdlError as error:
            print(error, file=sys.stderr)
            if process.settings["LOG_FILE"]:  # under Scrapyd, that is all that anyone reads
                logger.error("%s", error)
            self.exitcode = error.exit_code
