"""A script with its arguments: all that is known, and checked, before the first request."""

import os
from collections.abc import Mapping
from pathlib import Path

from desdl_scrapy.runs.plugins import find_plugins
from desdl_scrapy.script.arguments import bind_parameters, first_pages
from desdl_scrapy.script.interpreter import Interpreter
from desdl_scrapy.script.secrets import Secrets
from desdl_scrapy.script.syntax import REMOVE_REPEATED, Script, fold


class Site:
    def __init__(self, script: Script, arguments: Mapping[str, str]) -> None:
        self.script = script
        self.folder = Path(script.at.file).parent
        self.parameters = bind_parameters(script, arguments, os.environ)
        self.first_pages = list(first_pages(script, self.parameters))
        self.secrets = Secrets(script.params, self.parameters, (url for _, url in self.first_pages))
        self.interpreter = Interpreter(script, self.parameters)
        self.plugins = find_plugins(script)
        self.removes_repeated = REMOVE_REPEATED in map(fold, script.desdlets())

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
