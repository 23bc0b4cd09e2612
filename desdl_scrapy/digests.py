"""Short names for content, the same in every process."""

import hashlib
import json


def digest(*parts: object) -> str:
    """Parts are JSON-like data. Any other counts by its `repr`, which a rename would change."""
    return hashlib.blake2b(_encode(parts).encode(), digest_size=16).hexdigest()


_encode = json.JSONEncoder(default=repr, check_circular=False).encode


def short_hash(data: bytes | str) -> int:
    """One that fits a database's 64-bit integer."""
    data = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)
