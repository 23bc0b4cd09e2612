"""Seeded pages of forms, as untidy as those on real sites."""

import html
import random

from desdl_scrapy.page import charsets

CHARSETS = ["utf-8", "utf-8", "latin1", "big5", "sjis", "gbk", "euc-kr", "iso-2022-jp", "cp1251"]
NAMES = ["a", "b", "c", "a b", "é", "名", 'q"\n', "x[]", "_charset_", "_CHARSET_", ""]
TEXTS = ["", "1", " a  b ", "a\nb\r\nc\r", "é€", "許功", "한😀", "я", "א", "*~+&=%#'\\", "a , b"]
VALUES = {
    "number": ["1", "1.50", "-.5", "1e3", "1.", "+1", " 1", "x", "1e999"],
    "range": ["7", "7.5", "-3", "1e-1", "250", "x", "0.30"],
    "color": ["#AABBCC", "#abc", "#12345", "x", " #aabbcc", "#aabbcc80"],
    "date": ["2024-02-29", "2023-02-29", "2024-1-1", "0000-01-01", "12024-01-01"],
    "month": ["2024-02", "2024-13", "2024-02-01"],
    "week": ["2020-W53", "2024-W53", "2024-w01"],
    "time": ["10:30", "10:30:00", "10:30:00.500", "24:00", "1:30", "10:30:00.1234"],
    "datetime-local": [
        "2024-03-05 10:30:00",
        "2024-03-05T10:30:10.500",
        "2024-03-05T10:30:20",
        "x",
    ],
}
TYPES = [
    *VALUES,
    *["text", "hidden", "radio", "checkbox"] * 3,
    *["search", "tel", "url", "email", "password", "file", "reset", "button", "HIDDEN", "odd"],
]
ACTIONS = ["/echo", "echo?old=1", "", " /echo ", "/echo?é=許#part", "../echo/é", "?x", "#part"]
METHODS = ["get", "post", "post", "POST", "put", ""]
ENCTYPES = ["multipart/form-data", "application/x-www-form-urlencoded", "odd"]
DIRECTIONS = ["ltr", "rtl", "RTL", "auto", "odd"]
WRAPPERS = [
    "<div>{}</div>", "<p>{}", "<b>{}</b>", "<label>{}</label>", "<div dir=rtl>{}</div>",
    "<div dir=auto>א{}</div>", "<fieldset disabled>{}</fieldset>", "<datalist>{}</datalist>",
    "<fieldset disabled><legend>{}</legend><legend>{}</legend></fieldset>",
    "<table><tr><td>{}<td>{}</table>", "<table>{}<tr><td>{}</table>", "<template>{}</template>",
    "<noscript>{}</noscript>", "<svg><input name=svg></svg>{}", "<font><div>{}</font>{}</div>",
    "<!-- </form> -->{}", "<script>'</form>'</script>{}", "<div title='</form>'>{}</div>",
]  # fmt: skip
LAYOUTS = [
    "{form}{}</form>", "{form}{}</form>", "{form}{}", "<div>{form}{}</div>{}</form>",
    "<table>{form}<tr><td>{}</td></tr>{}</form><tr><td>{}</table>",
    "<table><tr>{form}<td>{}</td></FORM ></tr></table>", "{form}<div>{}</form>{}</div>",
    "<table><tr><td>{form}{}<td>{}</table>{}</form>", "{form}<table><tr><td>{}</form>{}</table>",
    "<b>{form}{}</b>{}</form>", "<font><table>{form}<tr><td>{}</font></table>{}</form>",
]  # fmt: skip


class FormPage:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.charset = self.random.choice(CHARSETS)
        # Chromium garbles a text/plain form whose button changes its method or encoding.
        self.plain_text = self.random.random() < 0.4
        base = self.random.choice(["", "", "<base href='/other/place?b'>"])
        forms = "".join(self.form() + self.control() for _ in range(3))
        self.source = f"<!doctype html>{base}<body>{self.control()}{forms}"
        self.body = charsets.encode(self.source, self.charset)

    def tag(self, tag, **choices):
        """Each attribute is given as its chance and its possible values."""
        chosen = [
            f' {name.replace("_", "-")}="{html.escape(self.random.choice(values))}"'
            for name, (chance, values) in choices.items()
            if self.random.random() < chance
        ]
        return f"<{tag}{''.join(chosen).replace(chr(13), '&#13;')}>"

    def fill(self, template, depth=0):
        return template.format(*(self.content(depth) for _ in range(template.count("{}"))))

    def form(self):
        start = self.tag(
            "form",
            id=(0.6, ["f", "g"]),
            action=(0.8, ACTIONS),
            method=(0.8, METHODS),
            enctype=(0.5, [*ENCTYPES, "TEXT/PLAIN"] if self.plain_text else ENCTYPES),
            accept_charset=(0.2, ["utf-8", "odd big5", "latin1,utf-8", "utf-16", "odd", ""]),
        )
        return self.fill(self.random.choice(LAYOUTS).replace("{form}", start))

    def content(self, depth):
        return "".join(
            self.fill(self.random.choice(WRAPPERS), depth + 1)
            if depth < 2 and self.random.random() < 0.25
            else self.control()
            for _ in range(self.random.randint(1, 3))
        )

    def control(self):
        shared = {
            "name": (0.95, NAMES),
            "disabled": (0.07, [""]),
            "form": (0.1, ["f", "g", "no", ""]),
        }
        makers = [self.input] * 5 + [self.select, self.textarea, self.button]
        return self.random.choice(makers)(shared)

    def input(self, shared):
        kind = self.random.choice(TYPES)
        shared = shared | {"checked": (0.6, [""])}
        if kind == "radio":
            # One that is checked and has form= unchecks another form's as the page is parsed.
            shared["name"] = (1, ["r", "s"])
            del shared[self.random.choice(["checked", "form", "form", "form"])]
        return self.tag(
            "input",
            **shared,
            type=(0.95, [kind]),
            value=(0.8, VALUES.get(kind, TEXTS)),
            multiple=(0.2, [""]),
            dirname=(0.1, ["d", ""]),
            dir=(0.1, DIRECTIONS),
            min=(0.3, ["2", "-1.5", "x"]),
            max=(0.3, ["9", "1", "0.5"]),
            step=(0.3, ["2", "0.1", "any", "0"]),
        )

    def select(self, shared):
        options = [
            self.random.choice(["", "", "", "<optgroup>", "<optgroup disabled>", "</optgroup>"])
            + self.tag("option", value=(0.6, TEXTS), selected=(0.25, [""]), disabled=(0.2, [""]))
            + html.escape(self.random.choice(TEXTS))
            + self.random.choice(["", "</option>", "<b>x</b>", "<script>1</script>", "&nbsp;"])
            for _ in range(self.random.randint(0, 4))
        ]
        start = self.tag("select", **shared, multiple=(0.2, [""]), size=(0.2, ["0", "1", "3", "x"]))
        return f"{start}{''.join(options)}</select>"

    def textarea(self, shared):
        start = self.tag("textarea", **shared, dirname=(0.2, ["d"]), dir=(0.2, DIRECTIONS))
        return f"{start}{self.random.choice([*TEXTS, chr(10) * 2, '</form>'])}</textarea>"

    def button(self, shared):
        tag, kinds = self.random.choice(
            [("input", ["submit", "image"]), ("button", ["submit", "", "odd", "button"])]
        )
        start = self.tag(
            tag,
            **shared,
            type=(1, kinds),
            value=(0.6, TEXTS),
            dirname=(0.1, ["d"]),
            formaction=(0.2, ACTIONS),
            formmethod=(0 if self.plain_text else 0.2, METHODS),
            formenctype=(0 if self.plain_text else 0.2, ENCTYPES),
        )
        return start + ("Go</button>" if tag == "button" else "")
