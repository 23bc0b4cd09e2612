"""A person's walk through a site, with the passwords that they type on the way."""

from collections.abc import Mapping
from typing import Any

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.script.access import access_of
from desdl_scrapy.script.secrets import Secrets
from desdl_scrapy.script.syntax import Param
from desdl_scrapy.ui.workspace import BoundScript
from desdl_scrapy.web.client import Client
from desdl_scrapy.web.messages import HttpRequest, name_status
from desdl_scrapy.web.profile import Profile

_CURES = {
    401: "the site wants a login; check the name and the password",
    403: "the site refuses us; sign in first, or ask its owner for access",
    429: "the site asks us to slow down; try again later",
}


class PersonClient(Client):
    """`settings` are the project's, so that a site shows a person what it will show a run."""

    def __init__(self, first_url: str, settings: Mapping[str, Any]) -> None:
        super().__init__(first_url, settings)
        self._project_settings = settings
        self._first_urls = [first_url]
        self._passwords: dict[str, tuple[Param, str]] = {}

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

    def imitate(self, bound: BoundScript) -> None:
        """Takes on a script's settings, headers, cookies, login, proxies and secrets."""
        script, values = bound.script, bound.parameters
        access, former = access_of(script, values), self.profile.access
        settings = {**self._project_settings, **script.settings}
        self._first_urls = [each.fetch.url for each in bound.first] or self._first_urls
        self.configure(settings, Profile(settings, self._first_urls, access))
        # The site may have renewed a cookie since the script gave it.
        fresh = access.cookies.items() - former.cookies.items()
        for url in self._first_urls if fresh else ():
            self.session.accept_cookies(url, (f"{n}={v}; Path=/".encode() for n, v in fresh))
        known = (each for each in script.params if each.secret and values[each.name])
        self.keep_secret({each: values[each.name] for each in known})

    def keep_secret(self, passwords: Mapping[Param, str]) -> None:
        """Each may go to its PARAM's hosts, and to the first pages'."""
        self._passwords |= {param.name: (param, value) for param, value in passwords.items()}
        params = [param for param, _ in self._passwords.values()]
        values = {name: value for name, (_, value) in self._passwords.items()}
        self.guard.secrets = Secrets(params, values, self._first_urls)
