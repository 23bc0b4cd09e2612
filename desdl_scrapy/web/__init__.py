"""Talking to a site: the session, where a request may go, redirects, and the browser."""
