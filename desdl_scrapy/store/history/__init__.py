"""Runs, and the versions of objects that they have published."""
