"""All that imports Scrapy."""
