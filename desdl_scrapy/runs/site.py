"""A script with its arguments: all that is known, and checked, before the first request."""

import os
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from desdl_scrapy.runs.plugins import find_plugins
from desdl_scrapy.script.access import access_of
from desdl_scrapy.script.arguments import bind_parameters, first_requests
from desdl_scrapy.script.grammar import FILE_TYPE
from desdl_scrapy.script.interpreter import Interpreter
from desdl_scrapy.script.loops import TableReader
from desdl_scrapy.script.secrets import Secrets
from desdl_scrapy.script.syntax import REMOVE_REPEATED, Script, Var, fold, walk
from desdl_scrapy.web.session import Session


class Site:
    def __init__(
        self, script: Script, arguments: Mapping[str, str], tables: TableReader = lambda _: ()
    ) -> None:
        self.script = script
        self.folder = Path(script.at.file).parent
        self.parameters = bind_parameters(script, arguments, os.environ)
        self.access = access_of(script, self.parameters)
        self.first_urls = self._first_urls(tables)
        self.secrets = Secrets(script.params, self.parameters, self.first_urls)
        self.interpreter = Interpreter(script, self.parameters, tables)
        self.plugins = find_plugins(script)
        self.removes_repeated = REMOVE_REPEATED in map(fold, script.desdlets())

    def _first_urls(self, tables: TableReader) -> list[str]:
        """One for each host that the script trusts.

        A table holds what sites have said, so only its first object tells where the run begins.
        """
        sampler = Interpreter(self.script, self.parameters, lambda name: islice(tables(name), 1))
        urls = (each.fetch.url for each in first_requests(sampler))
        return list({tuple(url.split("/", 3)[:3]): url for url in urls}.values())

    def first_session(self) -> Session:
        """One that has the script's own COOKIEs."""
        session = Session()
        cookies = [f"{name}={value}; Path=/" for name, value in self.access.cookies.items()]
        for url in self.first_urls if cookies else ():
            session.accept_cookies(url, map(str.encode, cookies))
        return session

    @property
    def has_files(self) -> bool:
        steps = (*walk(self.script.start.body), *self.script.steps())
        return any(isinstance(step, Var) and step.type == FILE_TYPE for step in steps)

    @property
    def public_parameters(self) -> dict[str, str]:
        public = (param.name for param in self.script.params if not param.secret)
        return {name: self.secrets.redact(self.parameters[name]) for name in public}

    @property
    def telling_parameters(self) -> dict[str, str]:
        """What tells this harvest from the site's others.

        A changed password does not, and neither does a PARAM that is added or edited in the script.
        """
        usual = {p.name for p in self.script.params if self.parameters[p.name] == p.default}
        return {name: value for name, value in self.public_parameters.items() if name not in usual}

    def is_obsolete(self, telling: Mapping[str, str]) -> bool:
        """Whether the script, as it now is, can have no run with these telling parameters."""
        defaults = {param.name: param.default for param in self.script.params}
        return any(defaults.get(name, value) == value for name, value in telling.items())
