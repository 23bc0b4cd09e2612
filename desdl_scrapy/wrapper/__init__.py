"""Oe-patterns: learning, extracting, bootstrapping and health."""
