"""The Scrapy add-on: every setting that a script's crawl needs. A user's own outrank these."""

import os
from importlib.util import find_spec
from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.python import global_object_name

from desdl_scrapy.crawl.feeds import EXPORTERS
from desdl_scrapy.crawl.responses import PARTS_SLOT
from desdl_scrapy.crawl.spider import ScriptSpider
from desdl_scrapy.logs import NOTICE
from desdl_scrapy.page.page import MAX_PAGE_BYTES
from desdl_scrapy.runs.options import Options
from desdl_scrapy.web import profile
from desdl_scrapy.web.certificates import provide_authorities

_OURS = "desdl_scrapy.crawl"

PROCESS_SETTINGS = {
    "LOG_LEVEL": NOTICE,
    "LOG_FORMAT": "%(levelname)s: %(message)s",
    "LOG_VERSIONS": [],
    "ASYNCIO_EVENT_LOOP": "uvloop.Loop" if find_spec("uvloop") else None,
}
MANNERS = {
    **profile.MANNERS,
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 1.0,
    "AUTOTHROTTLE_TARGET_CONCURRENCY": 2.0,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}
LIMITS = {
    "DOWNLOAD_MAXSIZE": MAX_PAGE_BYTES,
    "DOWNLOAD_TIMEOUT": 90,
    "DESDL_MAX_DEPTH": Options.max_depth,
    "DESDL_MAX_BARREN_PAGES": Options.max_barren_pages,
    "DESDL_GONE_AFTER": Options.gone_after,
    "DESDL_GONE_AFTER_HOURS": Options.gone_after_hours,
    "DESDL_MAX_AGE": Options.max_age_days,
    "DESDL_MAX_RETRY_AFTER": 300,
    "DESDL_BROWSER_PAGES": 4,
    "DESDL_BROWSER_TIMEOUT": Options.browser_timeout,
    "DESDL_READ_TIMEOUT": Options.read_seconds,
    "DESDL_LEASE_SECONDS": Options.lease_seconds,
    "DESDL_DB_RETRY_SECONDS": Options.database_retry_seconds,
}
ENGINE = {
    "SCHEDULER": f"{_OURS}.scheduler.DatabaseScheduler",
    "STATS_CLASS": f"{_OURS}.shortcuts.StatsCollector",
    "LOG_FORMATTER": f"{_OURS}.logs.QuietFormatter",
    # Records stay in the order of their page, and no idle task is started for each response.
    "CONCURRENT_ITEMS": 1,
    "DESDL_HEALTH_CHECK": True,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
    "RETRY_HTTP_CODES": [408, 429, *range(500, 600)],
    "RETRY_GIVE_UP_LOG_LEVEL": "INFO",
    "FEED_EXPORT_ENCODING": "utf-8",
    "PLAYWRIGHT_BROWSER_PROVIDER": f"{_OURS}.browser.ChromiumProvider",
}
COMPONENTS: dict[str, dict[str, int | str | None]] = {
    "DOWNLOADER_MIDDLEWARES": {
        f"{_OURS}.middlewares.unchanged.UnchangedMiddleware": 48,
        f"{_OURS}.middlewares.stored_pages.StoredPageMiddleware": 49,
        f"{_OURS}.middlewares.guard.GuardMiddleware": 50,
        f"{_OURS}.middlewares.robots.RobotsMiddleware": 100,
        f"{_OURS}.middlewares.headers.HeadersMiddleware": 310,
        f"{_OURS}.middlewares.retries.PatientRetryMiddleware": 550,
        f"{_OURS}.middlewares.proxies.ProxiesMiddleware": 560,
        f"{_OURS}.middlewares.redirects.RedirectMiddleware": 600,
        f"{_OURS}.middlewares.archive.ArchivingMiddleware": 605,
        f"{_OURS}.middlewares.archive.ArchiveReplayMiddleware": 606,
        f"{_OURS}.middlewares.compression.CompressionMiddleware": 610,
        f"{_OURS}.middlewares.session.SessionMiddleware": 700,
        f"{_OURS}.middlewares.pace.PaceMiddleware": 10_000,  # after any that may choose a slot
        f"{_OURS}.middlewares.replay.ReplayMiddleware": 950,
    },
    "ITEM_PIPELINES": {
        f"{_OURS}.pipelines.ExtractionPipeline": 0,
        f"{_OURS}.pipelines.StoragePipeline": 1001,
    },
    "EXTENSIONS": {
        f"{_OURS}.progress.ProgressExtension": 0,
    },
    "FEED_EXPORTERS": EXPORTERS,
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(("http", "https"), f"{_OURS}.handler.HttpHandler"),
        **dict.fromkeys(("ftp", "s3", "data")),
    },
}
# Scrapy's modules whose work ours do. An invocation carries its own Referer and depth.
REPLACED = {
    "DOWNLOADER_MIDDLEWARES_BASE": (
        "offsite",
        "robotstxt",
        "retry",
        "redirect",
        "httpcompression",
        "cookies",
    ),
    "SPIDER_MIDDLEWARES_BASE": ("start", "httperror", "referer", "urllength", "depth", "metacopy"),
}
# Turning Scrapy's middleware off, by its name or its class, turns ours off.
SUCCESSORS = {
    "robotstxt.RobotsTxtMiddleware": "robots.RobotsMiddleware",
    "httpcompression.HttpCompressionMiddleware": "compression.CompressionMiddleware",
}
_BROWSER_CONNECTIONS = 6
_CONSOLES = {"telnet": "TELNETCONSOLE_ENABLED", "remote_control": "REMOTE_CONTROL_ENABLED"}


class Addon:
    """Runs DESDL scripts in a Scrapy project. The project's other spiders are left as they are."""

    def __init__(self, crawler: Crawler) -> None:
        self._spider = crawler.spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        if settings["LOG_FILE"]:  # a file is read later, so its lines say when
            settings.set("LOG_FORMAT", f"%(asctime)s {PROCESS_SETTINGS['LOG_FORMAT']}", "addon")
        for name, value in PROCESS_SETTINGS.items():
            if not settings.getpriority(name):
                settings.set(name, value, "addon")

    def update_settings(self, settings: BaseSettings) -> None:
        if not isinstance(self._spider, ScriptSpider):
            return
        settings.setdict(MANNERS | LIMITS | ENGINE, "addon")
        if self._spider.site.has_files:
            settings.set("FILES_STORE", "files", "addon")
        _prepare_archive(settings)
        _keep_download_delay(settings)
        provide_authorities()
        _turn_off_successors(settings["DOWNLOADER_MIDDLEWARES"])
        for setting, components in COMPONENTS.items():
            for component, value in components.items():
                settings[setting].setdefault(component, value, "addon")
        # Scrapy imports a component that is merely turned off, and some are slow to import.
        unused = [name for name, switch in _CONSOLES.items() if not settings.getbool(switch)]
        for setting, modules in {**REPLACED, "EXTENSIONS_BASE": unused}.items():
            for component in list(settings[setting]):
                if component.split(".")[-2] in modules:
                    del settings[setting][component]
        for order, pipeline in enumerate(self._spider.site.plugins.pipelines, 500):
            settings.setdefault_in_component_priority_dict("ITEM_PIPELINES", pipeline, order)


def _prepare_archive(settings: BaseSettings) -> None:
    if folder := os.getenv("DESDL_ARCHIVE"):
        settings.set("DESDL_ARCHIVE", folder, "spider")
    if settings["DESDL_ARCHIVE"]:
        pace = {"concurrency": _BROWSER_CONNECTIONS, "delay": 0}
        settings["DOWNLOAD_SLOTS"].setdefault(PARTS_SLOT, pace, "addon")


def _turn_off_successors(middlewares: BaseSettings) -> None:
    for component, order in list(middlewares.items()):
        name = component if isinstance(component, str) else global_object_name(component)
        ours = SUCCESSORS.get(name.removeprefix("scrapy.downloadermiddlewares."))
        if ours and order is None:
            middlewares.setdefault(f"{_OURS}.middlewares.{ours}", None, "addon")


def _keep_download_delay(settings: BaseSettings) -> None:
    """AutoThrottle would cut a DOWNLOAD_DELAY that is above its own ceiling."""
    ceiling, delay = "AUTOTHROTTLE_MAX_DELAY", settings.getfloat("DOWNLOAD_DELAY")
    if delay > settings.getfloat(ceiling):
        settings.set(ceiling, delay, settings.getpriority(ceiling) or 0)
