"""Scrapy commands that a project takes through `COMMANDS_MODULE`."""
