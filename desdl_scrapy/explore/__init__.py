"""Makes a whole site from its address: explores it, learns a pattern, and writes a script."""
