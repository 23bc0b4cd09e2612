"""From a script's elements to its syntax tree."""

import hashlib
import pathlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.parser import ParsedResult

from desdl_scrapy.digests import digest
from desdl_scrapy.errors import InputError, Location, suggest
from desdl_scrapy.files import MEGABYTE, is_file, read_bytes
from desdl_scrapy.page import urls
from desdl_scrapy.page.paths import Css, Path
from desdl_scrapy.page.regexes import compile_regex
from desdl_scrapy.page.values import TYPES
from desdl_scrapy.page.xpath_habits import has_zero_index
from desdl_scrapy.page.xpath_tokens import tokenize
from desdl_scrapy.project import SITE_FILE, SITES_FOLDER
from desdl_scrapy.script import syntax
from desdl_scrapy.script.checks import check_script
from desdl_scrapy.script.markup import Tag, parse_markup
from desdl_scrapy.script.settings import check_setting
from desdl_scrapy.script.syntax import Block, Browser, Script, Service, Step, fold, outputs, walk
from desdl_scrapy.script.template import Template, parse_template
from desdl_scrapy.wrapper.pattern import Pattern

MAX_SCRIPT_BYTES = MEGABYTE

_STEPS = ("VAR", "FOREACH", "IF", "FORMPARAM", "INVOKE", "EMIT", "EXTRACT")
_VARIABLE_NAME = re.compile(r"[^\W\d_][^${}]*")


def load_script(file: pathlib.Path) -> Script:
    return parse_script(read_bytes(file, MAX_SCRIPT_BYTES), file)


def parse_script(source: bytes, file: pathlib.Path) -> Script:
    """Parses and checks a script. Its patterns are read from beside `file`."""
    script = _Parser(parse_markup(source, str(file)), file).script(source)
    return replace(script, warnings=(*script.warnings, *check_script(script)))


def site_name(file: pathlib.Path) -> str:
    """A script's name, as far as it can be told without its being valid."""
    with suppress(InputError):
        if name := parse_markup(read_bytes(file, MAX_SCRIPT_BYTES), str(file)).optional("NAME"):
            return name
    return _default_name(file)


def _default_name(file: pathlib.Path) -> str:
    """A site.desdl is named for its folder, if that is a project's or the path spells it out."""
    folder = file.resolve().parent
    has_folder = file.parent.name or folder.parent.name == SITES_FOLDER
    return folder.name if file.name.lower() == SITE_FILE and has_folder else file.stem


class _Parser:
    def __init__(self, root: Tag, file: pathlib.Path) -> None:
        if root.name != "DESDL":
            raise root.error(f"the root element is {root.name}", "a script starts with <DESDL>")
        root.allow("NAME INDEX ORDER BROWSER KEY DESDLET", ("SETTING", "PARAM", "INIT", "SERVICE"))
        self._root = root
        self._file = file
        self._browser = root.choice("BROWSER", list(Browser), Browser.AUTO)
        index = root.choice("INDEX", ("0", "1"))
        self._zero_at = None if index else next(_zero_indexes(root), None)
        self._from_zero = index == "0" or self._zero_at is not None

    def script(self, source: bytes) -> Script:
        root = self._root
        services = self._services()
        steps = [step for service in services.values() for step in walk(service.body)]
        if not any(map(outputs, steps)):
            services = {
                name: replace(service, body=_with_implied_output(service.body, service.at))
                for name, service in services.items()
            }
        patterns = "".join(s.pattern.to_json() for s in steps if isinstance(s, syntax.Extract))
        warning = f'{self._zero_at}: [0] makes every path count from 0; add INDEX="0" to DESDL'
        return Script(
            name=root.optional("NAME") or _default_name(self._file),
            strict=root.choice("ORDER", ("concurrent", "strict")) == "strict",
            key=root.words("KEY") or (),
            pipelines=_desdlets(root),
            settings=dict(map(_setting, self._tags("SETTING"))),
            params=tuple(map(_param, self._tags("PARAM"))),
            inits=tuple(map(_init, self._tags("INIT"))),
            services=services,
            folder_url=self._file.resolve().as_uri().rpartition("/")[0] + "/",
            digest=digest(root.outline(), patterns),
            text_digest=hashlib.sha256(source + patterns.encode()).hexdigest(),
            warnings=(warning,) if self._zero_at else (),
            at=root.at,
        )

    def _tags(self, name: str) -> list[Tag]:
        return [tag for tag in self._root.children if tag.name == name]

    def _services(self) -> dict[str, Service]:
        services: dict[str, Service] = {}
        for tag in self._tags("SERVICE"):
            tag.allow("NAME BROWSER WAIT", _STEPS)
            name = tag.required("NAME")
            if fold(name) in services:
                raise tag.error(f"there are two services named {name}", "rename one")
            browser = Browser(tag.choice("BROWSER", list(Browser), self._browser))
            wait = self._optional_path(tag, "WAIT")
            if wait and browser is Browser.NEVER:
                raise tag.error("WAIT needs a browser", 'remove WAIT or BROWSER="never"')
            services[fold(name)] = Service(name, self._block(tag), browser, wait, tag.at)
        return services

    def _block(self, parent: Tag) -> Block:
        return tuple(map(self._step, parent.children))

    def _step(self, tag: Tag) -> Step:
        match tag.name:
            case "VAR":
                return self._var(tag)
            case "FOREACH":
                tag.allow("FROM PATH", _STEPS)
                if tag.one_of("FROM", "PATH") == "PATH":
                    return syntax.ForEach(self._path(tag, "PATH"), self._block(tag), tag.at)
                return syntax.ForEach(_bare(tag.required("FROM")), self._block(tag), tag.at)
            case "IF":
                tag.allow("TEST", _STEPS)
                return syntax.If(self._path(tag, "TEST"), self._block(tag), tag.at)
            case "FORMPARAM":
                tag.allow("NAME PATH VALUE")
                tag.one_of("VALUE")
                name, path = tag.optional("NAME"), self._optional_path(tag, "PATH")
                if not (name or path):
                    raise tag.error("FORMPARAM has no NAME or PATH", "name the control to fill")
                return syntax.FormParam(name, path, tag.compiled("VALUE", parse_template), tag.at)
            case "INVOKE":
                return self._invoke(tag)
            case "EMIT":
                tag.allow("TABLE VARS KEY")
                names = tag.words("VARS")
                variables = names and tuple(map(_bare, names))
                return syntax.Emit(tag.optional("TABLE"), variables, tag.words("KEY"), tag.at)
        return self._extract(tag)

    def _var(self, tag: Tag) -> syntax.Var:
        tag.allow("NAME PATH CSS VALUE JSON REGEX LIST TYPE")
        has_json = "JSON" in tag.attributes
        match tag.one_of("PATH", "CSS", "VALUE", required=not has_json):
            case "PATH":
                source: Path | Css | Template | None = self._path(tag, "PATH")
            case "CSS":
                source = tag.compiled("CSS", Css)
            case "VALUE":
                source = tag.compiled("VALUE", parse_template)
            case _:
                source = None
        return syntax.Var(
            name=_variable_name(tag),
            source=source,
            json=tag.compiled("JSON", _jmespath) if has_json else None,
            regex=tag.compiled("REGEX", compile_regex) if tag.attributes.get("REGEX") else None,
            is_list=tag.flag("LIST"),
            type=tag.choice("TYPE", list(TYPES)) or None,
            at=tag.at,
        )

    def _invoke(self, tag: Tag) -> syntax.Invoke:
        tag.allow("SERVICE URL PATH DESDLET REPEAT")
        service, desdlets = tag.optional("SERVICE"), _desdlets(tag)
        target = tag.one_of("URL", "PATH", required=service is not None)
        if service is None and (target or not desdlets):
            raise tag.error("INVOKE has no SERVICE", "name the service to run on the page")
        url = tag.compiled("URL", _url) if tag.optional("URL") else None
        path = self._optional_path(tag, "PATH")
        return syntax.Invoke(service, url or path, desdlets, tag.flag("REPEAT"), tag.at)

    def _extract(self, tag: Tag) -> syntax.Extract:
        tag.allow("PATTERN TABLE KEY REPAIR")
        file = tag.required("PATTERN")
        path = self._file.parent / file.replace("\\", "/")
        if not is_file(path):
            beside = [each.name for each in self._file.parent.glob("*.oep.json")]
            cure = suggest(file, beside) if beside else "make it with `desdl learn`"
            raise tag.error(f"there is no pattern {file} beside the script", cure)
        return syntax.Extract(
            pattern=tag.compiled("PATTERN", lambda _: Pattern.load(path)),
            file=file,
            table=tag.optional("TABLE"),
            key=tag.words("KEY"),
            repair=tag.choice("REPAIR", ("auto", "never")) != "never",
            at=tag.at,
        )

    def _path(self, tag: Tag, name: str) -> Path:
        tag.required(name)
        return tag.compiled(name, lambda source: Path(source.strip(), from_zero=self._from_zero))

    def _optional_path(self, tag: Tag, name: str) -> Path | None:
        return self._path(tag, name) if name in tag.attributes else None


def _desdlets(tag: Tag) -> tuple[str, ...]:
    return tuple(re.sub(r"(?i)\.dll$", "", name) for name in tag.words("DESDLET") or ())


def _setting(tag: Tag) -> tuple[str, str]:
    tag.allow("NAME VALUE")
    name, value = tag.required("NAME").upper(), tag.required("VALUE")
    value = value.capitalize() if value.lower() in ("true", "false") else value
    tag.compiled("VALUE", lambda _: check_setting(name, value))
    return name, value


def _param(tag: Tag) -> syntax.Param:
    tag.allow("NAME DEFAULT ENV SECRET HOSTS")
    secret, hosts = tag.flag("SECRET"), tag.words("HOSTS") or ()
    if hosts and not secret:
        raise tag.error("HOSTS limits where a secret is sent", 'add SECRET="true"')
    hosts = tuple(_host(tag, each) for each in hosts)
    default = tag.attributes.get("DEFAULT")
    return syntax.Param(_variable_name(tag), default, tag.optional("ENV"), secret, hosts, tag.at)


def _host(tag: Tag, written: str) -> str:
    """As addresses spell it: in lower case and in ASCII, with no scheme or port."""
    url = urls.resolve(f"https://{written.split('://')[-1]}")
    if url is None or "*" in url:
        raise tag.error(f"{written} is not a host", "list each in full, like login.shop.example")
    return urlsplit(url).hostname or ""


def _init(tag: Tag) -> syntax.Init:
    tag.allow("SERVICE URL URLS")
    given = tag.one_of("URL", "URLS") or ""
    tag.required(given)
    return syntax.Init(tag.required("SERVICE"), tag.compiled(given, _url), given == "URLS", tag.at)


def _url(source: str) -> Template:
    return parse_template(source.strip())


def _variable_name(tag: Tag) -> str:
    name = tag.required("NAME")
    if not _VARIABLE_NAME.fullmatch(name):
        raise tag.error(f"{name} cannot name a variable", "start with a letter, and leave out $")
    return name


def _bare(variable: str) -> str:
    return variable.removeprefix("$").removeprefix("{").removesuffix("}")


def _jmespath(source: str) -> ParsedResult:
    try:
        return jmespath.compile(source)
    except (JMESPathError, RecursionError) as error:
        raise InputError(
            f"{source!r} is not valid JMESPath", cure='quote a key like "@type" or "a-b"'
        ) from error


def _zero_indexes(tag: Tag) -> Iterator[Location]:
    for name in ("PATH", "TEST", "WAIT"):
        with suppress(InputError):  # reported when the path is compiled
            if has_zero_index(tokenize(tag.attributes.get(name, ""))):
                yield tag.at
    for child in tag.children:
        yield from _zero_indexes(child)


def _with_implied_output(block: Block, at: Location) -> Block:
    """The paper's Figure 2 has no output element: its innermost blocks print their variables."""
    steps = list(walk(block))
    leads_on = any(
        isinstance(step, syntax.ForEach) or (isinstance(step, syntax.Invoke) and step.service)
        for step in steps
    )
    if leads_on:
        return _with_inner_outputs(block)
    binds = any(isinstance(step, syntax.Var) for step in steps)
    return (*block, syntax.Emit(None, None, None, at, is_implied=True)) if binds else block


def _with_inner_outputs(block: Block) -> Block:
    def rewritten(step: Step) -> Step:
        if isinstance(step, syntax.ForEach):
            return replace(step, body=_with_implied_output(step.body, step.at))
        if isinstance(step, syntax.If):
            return replace(step, body=_with_inner_outputs(step.body))
        return step

    return tuple(map(rewritten, block))
