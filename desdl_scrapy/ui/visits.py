"""A person's walk through a site, with the passwords that they type on the way."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from desdl_scrapy.errors import Location
from desdl_scrapy.script.secrets import Secrets
from desdl_scrapy.script.syntax import Param
from desdl_scrapy.web.client import Client


class Visit(Client):
    """`settings` are the project's, so that a site shows a person what it will show a run."""

    def __init__(self, first_url: str, settings: Mapping[str, Any]) -> None:
        super().__init__(first_url, settings)
        self._passwords: dict[Param, str] = {}

    def keep_secret(self, passwords: Mapping[str, str], url: str) -> None:
        """The passwords may go to the host that their form names, and to the first page's."""
        hosts, at = (urlsplit(url).hostname or "",), Location("", 0)
        for name, password in passwords.items():
            self._passwords[Param(name, None, None, True, hosts, at)] = password
        values = {param.name: password for param, password in self._passwords.items()}
        self.guard.secrets = Secrets(self._passwords, values, [self.first_url])
