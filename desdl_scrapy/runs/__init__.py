"""A run, without Scrapy. Each invocation is leased, fetched, read, judged and committed."""
