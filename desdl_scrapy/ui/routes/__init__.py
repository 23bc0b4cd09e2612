"""The interface's routes, a module for each screen. They are private to its own scripts."""
