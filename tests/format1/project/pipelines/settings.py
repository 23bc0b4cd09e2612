"""Scrapy's settings for every site. A script's SETTING outranks these, and -s outranks both."""

ADDONS = {"desdl_scrapy.Addon": 0}
SPIDER_LOADER_CLASS = "desdl_scrapy.SiteLoader"
COMMANDS_MODULE = "desdl_scrapy.crawl.commands"
