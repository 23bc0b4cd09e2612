"""Clicks and rendering. Nothing here is imported until a page needs a browser."""
