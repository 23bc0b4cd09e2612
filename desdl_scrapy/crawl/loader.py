"""Makes each folder of patterns/ a spider, beside the project's ordinary ones."""

import builtins

from scrapy import Spider
from scrapy.settings import BaseSettings
from scrapy.spiderloader import SpiderLoader

from desdl_scrapy.crawl.spider import spider_for
from desdl_scrapy.project import sites_folder
from desdl_scrapy.script.sites import find_script, list_sites


class SiteLoader(SpiderLoader):
    """A script is parsed only when its site is run, so a broken one does not stop the others."""

    def __init__(self, settings: BaseSettings) -> None:
        super().__init__(settings)
        self._folder = sites_folder(settings.get("DESDL_PATTERNS"))

    def load(self, spider_name: str) -> type[Spider]:
        if spider_name in super().list():
            return super().load(spider_name)
        return spider_for(find_script(spider_name, self._folder))

    def list(self) -> builtins.list[str]:
        return [*super().list(), *list_sites(self._folder)]
