"""The JSON from which a page builds its listing, which a run can read with no browser."""
