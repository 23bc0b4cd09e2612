"""Nested tables: schemes, query operators and repository files."""
