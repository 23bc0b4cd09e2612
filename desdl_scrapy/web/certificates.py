"""The authorities that a site's certificate is checked against."""

import os
import sys

import certifi


def provide_authorities() -> None:
    """On Windows and macOS, OpenSSL finds none of the system's, so it is given Mozilla's.

    `truststore` would ask the system, but it serves only the `ssl` module, and Scrapy uses
    pyOpenSSL. Both read this variable.
    """
    if sys.platform in ("win32", "darwin"):
        os.environ.setdefault("SSL_CERT_FILE", certifi.where())
