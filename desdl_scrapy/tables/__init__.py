"""Nested tables: schemes, query operators, repository files and matching across sites."""
