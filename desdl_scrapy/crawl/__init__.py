"""The adapter that runs `runs/` on Scrapy."""
