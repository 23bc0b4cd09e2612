"""The request that submitting a form makes."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import quote_plus

from desdl_scrapy.errors import PageError
from desdl_scrapy.page import charsets
from desdl_scrapy.page.forms.controls import SPACE, ControlState, has, is_disabled, kind_of
from desdl_scrapy.page.forms.entries import FormEntry, entry_list
from desdl_scrapy.page.forms.fills import Fill, describe, settle_fills
from desdl_scrapy.page.forms.owners import index_of
from desdl_scrapy.page.forms.sanitise import FORMATS, sanitise
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element

_NEWLINE = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Submission:
    method: str
    url: str
    body: bytes = field(default=b"", repr=False)  # it may hold a secret
    content_type: str | None = None


def form_action(page: Page, form: Element, submitter: Element | None) -> str | None:
    """The absolute address that the form goes to, or None if its action is no address."""
    action = _setting(form, submitter, "action").strip(SPACE)
    return page.resolve(action) if action else page.url or None


def submit(
    page: Page, form: Element, submitter: Element | None, fills: Iterable[Fill] = ()
) -> Submission:
    """As if the form had `novalidate`: what is required or out of range is for the site to say."""
    method = _setting(form, submitter, "method").lower()
    if method == "dialog":
        raise PageError("the form closes a dialog, and sends nothing")
    if (url := form_action(page, form, submitter)) is None:
        raise PageError(
            f"the form's action, {_setting(form, submitter, 'action')!r}, is no address"
        )
    states = settle_fills(page, form, fills)
    for state in states:
        _check_is_sent(state)
    charset = _charset(page, form)
    entries = list(entry_list(index_of(page).members[form], submitter, states, charset))
    if method != "post":
        address, mark, fragment = url.partition("#")
        query = _url_encoded(entries, charset)
        return Submission("GET", f"{address.partition('?')[0]}?{query}{mark}{fragment}")
    match _setting(form, submitter, "enctype").lower():
        case "multipart/form-data":
            return Submission("POST", url, *_multipart(entries, charset))
        case "text/plain":
            return Submission("POST", url, _plain_text(entries, charset), "text/plain")
    body = _url_encoded(entries, charset).encode()
    return Submission("POST", url, body, "application/x-www-form-urlencoded")


def _setting(form: Element, submitter: Element | None, name: str) -> str:
    if submitter is not None and has(submitter, f"form{name}"):
        return submitter.attr(f"form{name}") or ""
    return form.attr(name) or ""


def _check_is_sent(state: ControlState) -> None:
    """A browser would drop these values without a word, and the script would get the wrong page."""
    control = state.control
    if is_disabled(control) and state.checked is not False:
        raise PageError(f"{describe(control)} is disabled, so its value would not be sent")
    kind = kind_of(control)
    if state.value and kind in FORMATS and not sanitise(control, state.value):
        raise PageError(f"{describe(control)} takes a {kind}", cure=f"write it as {FORMATS[kind]}")


def _charset(page: Page, form: Element) -> str:
    accepted = (form.attr("accept-charset") or "").replace(",", " ").split()
    return next(filter(None, map(charsets.output_name, (*accepted, page.charset))), "UTF-8")


def _encode(text: str, charset: str) -> bytes:
    return charsets.encode(_NEWLINE.sub("\r\n", text), charset)


def _url_encoded(entries: list[FormEntry], charset: str) -> str:
    def escape(text: str) -> str:
        return quote_plus(_encode(text, charset), safe="*").replace("~", "%7E")

    return "&".join(f"{escape(entry.name)}={escape(entry.value)}" for entry in entries)


def _plain_text(entries: list[FormEntry], charset: str) -> bytes:
    return b"".join(
        b"%b=%b\r\n" % (_encode(entry.name, charset), _encode(entry.value, charset))
        for entry in entries
    )


def _multipart(entries: list[FormEntry], charset: str) -> tuple[bytes, str]:
    """The boundary is a hash of the parts: equal forms are equal, and no value can contain it."""
    parts = [_part(entry, charset) for entry in entries]
    boundary = f"----WebKitFormBoundary{hashlib.sha256(b''.join(parts)).hexdigest()[:16]}"
    edge = f"--{boundary}".encode()
    body = b"".join(b"%b\r\n%b\r\n" % (edge, part) for part in parts) + edge + b"--\r\n"
    return body, f"multipart/form-data; boundary={boundary}"


def _part(entry: FormEntry, charset: str) -> bytes:
    name = _encode(entry.name, charset).replace(b"\r\n", b"%0D%0A").replace(b'"', b"%22")
    header = b'Content-Disposition: form-data; name="%b"' % name
    if entry.is_file:
        header += b'; filename=""\r\nContent-Type: application/octet-stream'
    return header + b"\r\n\r\n" + _encode(entry.value, charset)
