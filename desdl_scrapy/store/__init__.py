"""The database: relations, runs, history and pending requests."""
