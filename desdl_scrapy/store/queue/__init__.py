"""An open run: its invocations, its workers and their session."""
