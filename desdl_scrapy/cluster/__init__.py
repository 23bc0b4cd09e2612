"""Scheduled runs: the timetable, the nodes that workers run on, and deploying to them."""
