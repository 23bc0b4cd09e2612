"""Nested tables as SQL relations."""
