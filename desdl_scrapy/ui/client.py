"""A person's walk through a site, with the passwords that they type on the way."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from desdl_scrapy.errors import Location, PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.script.secrets import Secrets
from desdl_scrapy.script.syntax import Param
from desdl_scrapy.web.client import Client
from desdl_scrapy.web.messages import HttpRequest, name_status

_CURES = {
    401: "the site wants a login; check the name and the password",
    403: "the site refuses us; sign in first, or ask its owner for access",
    429: "the site asks us to slow down; try again later",
}


class PersonClient(Client):
    """`settings` are the project's, so that a site shows a person what it will show a run."""

    def __init__(self, first_url: str, settings: Mapping[str, Any]) -> None:
        super().__init__(first_url, settings)
        self._passwords: dict[Param, str] = {}

    async def fetch(self, request: HttpRequest) -> Page:
        try:
            return await super().fetch(request)
        except PageError as error:
            status = next((each for each in _CURES if name_status(each) in error.cause), None)
            error.cure = _CURES[status] if status else error.cure
            raise

    @property
    def has_storage(self) -> bool:
        """Whether a page's script has stored something, such as a token, for later pages."""
        return any(kind == "storage" for kind, *_ in self.session.entries())

    def keep_secret(self, passwords: Mapping[str, str], url: str) -> None:
        """The passwords may go to the host that their form names, and to the first page's."""
        hosts, at = (urlsplit(url).hostname or "",), Location("", 0)
        for name, password in passwords.items():
            self._passwords[Param(name, None, None, True, hosts, at)] = password
        values = {param.name: password for param, password in self._passwords.items()}
        self.guard.secrets = Secrets(self._passwords, values, [self.first_url])
