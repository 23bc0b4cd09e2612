"""Scheduled web harvesting on Scrapy: DESDL scripts, extraction by example, history in SQL."""
