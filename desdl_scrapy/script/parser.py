"""From a script's elements to its syntax tree."""

import hashlib
import pathlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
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
from desdl_scrapy.page.xpath_habits import has_zero_index
from desdl_scrapy.page.xpath_tokens import tokenize
from desdl_scrapy.project import SITE_FILE, SITES_FOLDER
from desdl_scrapy.script import syntax
from desdl_scrapy.script.checks import check_script
from desdl_scrapy.script.grammar import check_grammar
from desdl_scrapy.script.implied_output import with_implied_output
from desdl_scrapy.script.loops import FileRows, NumberRange, TableRows, parse_range
from desdl_scrapy.script.markup import Tag, parse_markup
from desdl_scrapy.script.requests import Body, Header, RequestTemplate, parse_body
from desdl_scrapy.script.settings import check_setting
from desdl_scrapy.script.syntax import (
    Block,
    Browser,
    Script,
    Service,
    Step,
    fold,
    outputs,
    walk,
)
from desdl_scrapy.script.template import Template, parse_template
from desdl_scrapy.wrapper.pattern import Pattern

MAX_SCRIPT_BYTES = MEGABYTE

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_COMPUTED_HEADERS = {
    "cookie": "write a COOKIE inside DESDL",
    **dict.fromkeys(("content-length", "transfer-encoding", "connection"), "leave it out"),
}
_VARIABLE_NAME = re.compile(r"[^\W\d_][^${}]*")


def load_script(file: pathlib.Path) -> Script:
    return parse_script(read_bytes(file, MAX_SCRIPT_BYTES), file)


def parse_script(source: bytes, file: pathlib.Path) -> Script:
    """Parses and checks a script. Its patterns are read from beside `file`."""
    return script_from_tags(parse_markup(source, str(file)), file, source)


def script_from_tags(root: Tag, file: pathlib.Path, source: bytes = b"") -> Script:
    script = _Parser(root, file).script(source)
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
        check_grammar(root)
        self._root = root
        self._file = file
        self._browser = root.choice("BROWSER", Browser.AUTO)
        index = root.choice("INDEX")
        self._zero_at = None if index else next(_zero_indexes(root), None)
        self._from_zero = counts_from_zero(root)

    def script(self, source: bytes) -> Script:
        root = self._root
        services = self._services()
        steps = [step for service in services.values() for step in walk(service.body)]
        if not any(map(outputs, steps)):
            services = {
                name: replace(service, body=with_implied_output(service.body, service.at))
                for name, service in services.items()
            }
        patterns = "".join(s.pattern.to_json() for s in steps if isinstance(s, syntax.Extract))
        warning = f'{self._zero_at}: [0] makes every path count from 0; add INDEX="0" to DESDL'
        first = (tag for tag in root.children if tag.name in ("INIT", "FOREACH"))
        return Script(
            name=root.optional("NAME") or _default_name(self._file),
            strict=root.choice("ORDER") == "strict",
            key=root.words("KEY") or (),
            pipelines=_desdlets(root),
            settings=dict(map(_setting, root.inside("SETTING"))),
            params=tuple(map(_param, root.inside("PARAM"))),
            headers=tuple(map(_header, root.inside("HEADER"))),
            cookies=tuple(map(_header, root.inside("COOKIE"))),
            proxy=root.compiled("PROXY", parse_template),
            user=root.compiled("USER", parse_template),
            password=root.compiled("PASSWORD", parse_template),
            noise=urls.Noise(root.words("STRIP") or ()),
            start=Service("", tuple(map(self._step, first)), Browser.NEVER, None, root.at),
            services=services,
            folder_url=self._file.resolve().as_uri().rpartition("/")[0] + "/",
            digest=digest(root.outline(), patterns),
            text_digest=hashlib.sha256(source + patterns.encode()).hexdigest(),
            warnings=(warning,) if self._zero_at else (),
            at=root.at,
        )

    def _services(self) -> dict[str, Service]:
        services: dict[str, Service] = {}
        for tag in self._root.inside("SERVICE"):
            name = tag.required("NAME")
            if fold(name) in services:
                raise tag.error(f"there are two services named {name}", "rename one")
            browser = Browser(tag.choice("BROWSER", self._browser))
            wait = self._optional_path(tag, "WAIT")
            service = services[fold(name)] = Service(name, self._block(tag), browser, wait, tag.at)
            if service.is_rendered and browser is Browser.NEVER:
                needy = "WAIT" if wait else "SCROLL"
                raise tag.error(f"{needy} needs a browser", f'remove {needy} or BROWSER="never"')
        return services

    def _block(self, parent: Tag) -> Block:
        return tuple(map(self._step, parent.children))

    def _step(self, tag: Tag) -> Step:
        match tag.name:
            case "VAR":
                return self._var(tag)
            case "FOREACH":
                into = _variable_name(tag, "INTO") if tag.optional("INTO") else None
                return syntax.ForEach(self._loop_source(tag), self._block(tag), tag.at, into)
            case "IF":
                return syntax.If(self._path(tag, "TEST"), self._block(tag), tag.at)
            case "FORMPARAM":
                name, path = tag.optional("NAME"), self._optional_path(tag, "PATH")
                return syntax.FormParam(name, path, tag.compiled("VALUE", parse_template), tag.at)
            case "INVOKE":
                return self._invoke(tag)
            case "EMIT":
                names = tag.words("VARS")
                variables = names and tuple(map(_bare, names))
                return syntax.Emit(tag.optional("TABLE"), variables, tag.words("KEY"), tag.at)
            case "FAIL" | "GONE":
                message = tag.compiled("MESSAGE", parse_template) if tag.name == "FAIL" else None
                return syntax.Reject(self._path(tag, "TEST"), message, tag.at)
            case "INIT":
                return _init(tag)
        return self._extract(tag)

    def _loop_source(self, tag: Tag) -> Path | str | NumberRange | FileRows | TableRows:
        if tag.optional("RANGE"):
            name, step = _variable_name(tag), tag.optional("STEP") or "1"
            return tag.compiled("RANGE", lambda ends: parse_range(name, ends, step))
        if file := tag.optional("FILE"):
            template = tag.compiled("FILE", _url)
            if not (template.variables or is_file(self._file.parent / template.text(str))):
                raise tag.error(f"there is no file {file}", "put it beside the script")
            return FileRows(template)
        if table := tag.optional("TABLE"):
            return TableRows(table)
        return self._optional_path(tag, "PATH") or _bare(tag.required("FROM"))

    def _var(self, tag: Tag) -> syntax.Var:
        source: Path | Css | Template | syntax.ResponseHeader | None
        if tag.optional("CSS"):
            source = tag.compiled("CSS", Css)
        elif "VALUE" in tag.attributes:
            source = tag.compiled("VALUE", parse_template)
        elif header := tag.optional("HEADER"):
            if not _HEADER_NAME.fullmatch(header):
                raise tag.error(f"{header!r} cannot name a header", "leave out spaces and colons")
            source = syntax.ResponseHeader(header.lower(), tag.choice("REL") or None)
        else:
            source = self._optional_path(tag, "PATH")
        return syntax.Var(
            name=_variable_name(tag),
            source=source,
            json=tag.compiled("JSON", _jmespath) if tag.optional("JSON") else None,
            regex=tag.compiled("REGEX", compile_regex) if tag.attributes.get("REGEX") else None,
            is_list=tag.flag("LIST"),
            type=tag.choice("TYPE") or None,
            at=tag.at,
            markup=tag.choice("AS") or None,
            is_required=tag.flag("REQUIRED"),
            is_volatile=tag.flag("VOLATILE"),
        )

    def _invoke(self, tag: Tag) -> syntax.Invoke:
        service, request = tag.optional("SERVICE"), _request(tag)
        scrolled = self._optional_path(tag, "SCROLL")
        url = tag.compiled("URL", _url) if tag.optional("URL") else None
        target = url or self._optional_path(tag, "PATH") or scrolled
        stamp = tag.compiled("STAMP", parse_template) if tag.optional("STAMP") else None
        if service and not target:
            raise tag.error("INVOKE has no URL or PATH or SCROLL", "add one")
        if (request or stamp) and (scrolled or not service):
            raise tag.error("this INVOKE makes no request", "remove METHOD, STAMP, HEADER and BODY")
        desdlets, repeat = _desdlets(tag), tag.flag("REPEAT")
        return syntax.Invoke(
            service, target, desdlets, repeat, tag.at, request, stamp, scrolls=bool(scrolled)
        )

    def _extract(self, tag: Tag) -> syntax.Extract:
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
            repair=tag.choice("REPAIR") != "never",
            at=tag.at,
            required=tag.words("REQUIRED") or (),
        )

    def _path(self, tag: Tag, name: str) -> Path:
        return tag.compiled(name, lambda source: Path(source.strip(), from_zero=self._from_zero))

    def _optional_path(self, tag: Tag, name: str) -> Path | None:
        return self._path(tag, name) if name in tag.attributes else None


def _desdlets(tag: Tag) -> tuple[str, ...]:
    return tuple(re.sub(r"(?i)\.dll$", "", name) for name in tag.words("DESDLET") or ())


def _setting(tag: Tag) -> tuple[str, str]:
    name, value = tag.required("NAME").upper(), tag.required("VALUE")
    value = value.capitalize() if value.lower() in ("true", "false") else value
    tag.compiled("VALUE", lambda _: check_setting(name, value))
    return name, value


def _param(tag: Tag) -> syntax.Param:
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
    [given] = tag.attributes.keys() & {"URL", "URLS", "SITEMAP"}
    if (request := _request(tag)) and given == "SITEMAP":
        raise tag.error("a SITEMAP takes no METHOD, HEADER or BODY", "put a HEADER inside DESDL")
    return syntax.Init(
        service=tag.required("SERVICE"),
        url=tag.compiled(given, _url),
        is_list=given == "URLS",
        at=tag.at,
        request=request,
        is_sitemap=given == "SITEMAP",
        match=tag.compiled("MATCH", compile_regex) if tag.optional("MATCH") else None,
        is_stamped="STAMP" in tag.attributes,
    )


def _request(tag: Tag) -> RequestTemplate:
    method, body = tag.choice("METHOD").upper() or None, None
    for each in tag.inside("BODY"):
        if body:
            raise each.error("a request has one BODY", "keep one")
        if method == "GET":
            raise each.error("a GET has no BODY", "remove METHOD, or put the values in URL")
        body = each.compiled("TYPE", partial(_body, each))
    return RequestTemplate(method, tuple(map(_header, tag.inside("HEADER"))), body)


def _body(tag: Tag, type: str) -> Body:
    return parse_body(type.strip().lower(), tag.text)


def _header(tag: Tag) -> Header:
    name = tag.required("NAME")
    if not _HEADER_NAME.fullmatch(name):
        raise tag.error(f"{name!r} cannot name a {tag.name}", "leave out spaces, colons and =")
    if tag.name == "HEADER" and (cure := _COMPUTED_HEADERS.get(name.lower())):
        raise tag.error(f"the run writes the header {name} itself", cure)
    return Header(name, tag.compiled("VALUE", parse_template), tag.at)


def _url(source: str) -> Template:
    return parse_template(source.strip())


def _variable_name(tag: Tag, attribute: str = "NAME") -> str:
    name = tag.required(attribute)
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


def counts_from_zero(root: Tag) -> bool:
    """Whether a script's positions start at 0: it says so, or says nothing and has a `[0]`."""
    return (root.choice("INDEX") or ("0" if any(_zero_indexes(root)) else "1")) == "0"


def _zero_indexes(tag: Tag) -> Iterator[Location]:
    for name in ("PATH", "TEST", "WAIT", "SCROLL"):
        with suppress(InputError):  # reported when the path is compiled
            if has_zero_index(tokenize(tag.attributes.get(name, ""))):
                yield tag.at
    for child in tag.children:
        yield from _zero_indexes(child)
