"""Short names for content, the same in every process."""

import hashlib
import json


def digest(*parts: object) -> str:
    """Parts are JSON-like data, or have a `repr` that shows all of their content."""
    return hashlib.blake2b(_encode(parts).encode(), digest_size=16).hexdigest()


_encode = json.JSONEncoder(default=repr, check_circular=False).encode
