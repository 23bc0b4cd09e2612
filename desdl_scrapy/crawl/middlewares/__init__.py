"""Scrapy's downloader middlewares for a script's crawl."""
