"""A DESDLet that decides on invocations: a function that is given each one before it is made."""

from urllib.parse import urlsplit

from desdl_scrapy import Invocation

_TRACKING = ("utm_", "gclid=", "fbclid=", "msclkid=")


def without_tracking(invocation: Invocation) -> None:
    """Gives a page one address however it was reached, so that its link does not keep changing."""
    if invocation.url and (address := urlsplit(invocation.url)).query:
        kept = [field for field in address.query.split("&") if not field.startswith(_TRACKING)]
        invocation.url = address._replace(query="&".join(kept)).geturl()
