"""Scrapyd: eggs, jobs and the timetable."""
