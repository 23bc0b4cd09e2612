"""DEByE's patterns: extracting with them, and learning, bootstrapping and suggesting them."""
