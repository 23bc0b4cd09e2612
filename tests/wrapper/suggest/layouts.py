"""Invented listings in layouts that real sites have, each with the columns that it shows."""

from typing import NamedTuple

_NAMES = [
    "Ames v. Brook",
    "State v. Carl Dunn, Jr.",
    "In re Estate of Ellis",
    "Finch Holdings, LLC v. Gale",
    "People v. Hart",
    "In the Matter of I.J., a Child",
    "Kerr v. Lowe County Bd. of Educ.",
    "Moss, Inc. v. Nash (No. 2)",
    "Orr v. Pike - Quill Co.",
    "United States v. $4,200 in Currency",
    "Reed v. Shaw",
    "Tate et al. v. Underhill Bank, N.A.",
]


class Row(NamedTuple):
    n: int
    name: str
    code: str
    date: str
    url: str
    cite: str
    judge: str
    summary: str
    price: str


ROWS = [
    Row(
        n,
        name,
        f"2{3 + n % 2}-CV-{1400 + n * 37}",
        f"March {20 - n // 4 * 7}, 2024",
        f"/files/{900 + n}.pdf",
        f"2024 XY {60 - n}",
        ["Abel", "Per Curiam", "De Vries"][n % 3],
        f"The court {['affirmed', 'reversed'][n % 2]} the order, since {name[:9].strip()} was "
        + "not heard in time, and " * (n % 4)
        + "no costs are due.",
        f"${(n * 47 % 90) + 5}.{n * 13 % 90 + 10}",
    )
    for n, name in enumerate(_NAMES)
]


def each(template, rows=ROWS, between=""):
    """`template` is text with a row's fields in braces, or a function that gives such text."""
    written = (template(row) if callable(template) else template for row in rows)
    return between.join(
        text.format(**row._asdict()) for text, row in zip(written, rows, strict=True)
    )


def by_day(group, template, between=""):
    days = (ROWS[at : at + 4] for at in range(0, len(ROWS), 4))
    return "".join(group.format(date=e[0].date, rows=each(template, e, between)) for e in days)


def table(template, head=""):
    return f"<table>{head}{each(template)}</table>"


LINK = '<a href="{url}">{name}</a>'
CODE = '<a href="{url}">{code}</a>'

LAYOUTS = {
    "cell of lines": (
        table(f"<tr><td>{{date}}<td>{LINK}<br>{{code}}<br><i>{{judge}}</i>"),
        "name code date url judge",
    ),
    "cell of plain lines": (
        table(f"<tr><td>{CODE}<td>{{name}}<br>{{cite}}<br>{{date}}"),
        "name code date url cite",
    ),
    "day in a spanning cell": (
        "<table><tr><th>Date<th>No.<th>Case"
        + each(
            lambda r: "<tr>" + "<td rowspan=4>{date}" * (r.n % 4 == 0) + f"<td>{CODE}<td>{{name}}"
        )
        + "</table>",
        "name code date url",
    ),
    "day in a row of its own": (
        "<table>"
        + by_day(
            "<tr><td colspan=3><b>{date}</b>{rows}", f"<tr><td>{{code}}<td>{LINK}<td>{{judge}}"
        )
        + "</table>",
        "name code date url judge",
    ),
    "a table for each day": (
        by_day(
            "<table><caption>Opinions released {date}</caption><tr><th>No.<th>Case{rows}</table>",
            f"<tr><td>{CODE}<td>{{name}}",
        ),
        "name code date url",
    ),
    "lists under headings": (
        by_day("<h3>{date}</h3><ul>{rows}</ul>", f"<li>{CODE} {{name}}"),
        "name code date url",
    ),
    "nested lists": (
        "<ul>" + by_day("<li><b>{date}</b><ul>{rows}</ul>", f"<li>{LINK}, No. {{code}}") + "</ul>",
        "name code date url",
    ),
    "lines under a day": (
        by_day("<p><strong>{date}</strong><br>{rows}</p>", f"{CODE} - {{name}}", "<br>"),
        "name code date url",
    ),
    "code and name in one link": (
        "<ul>" + each('<li><a href="{url}">{code} {name}</a> ({date})') + "</ul>",
        "name code date url",
    ),
    "code, dash and name": (
        by_day("<h2>{date}</h2>{rows}", '<p><a href="{url}">{code} - {name}</a></p>'),
        "name code date url",
    ),
    "name and code in brackets": (
        each('<div><a href="{url}">{name} ({code})</a><span>{date}</span></div>'),
        "name code date url",
    ),
    "a sentence of fields": (
        each(f"<p>{LINK}, {{cite}}, No. {{code}} (decided {{date}})</p>"),
        "name code date url cite",
    ),
    "everything in one link": (
        "<ul>" + each('<li><a href="{url}">{name}, {cite}, {date}</a>') + "</ul>",
        "name date url cite",
    ),
    "two rows to a record": (
        table(f"<tr><td>{CODE}<td>{{name}}<td>{{date}}<tr><td colspan=3>{{summary}}"),
        "name code date url summary",
    ),
    "a second row for some": (
        table(
            lambda r: (
                f"<tr><td>{CODE}<td>{{name}}<td>{{date}}"
                + "<tr><td colspan=3>{summary}" * (r.n % 3 == 0)
            )
        ),
        "name code date url",
    ),
    "a table for each record": (
        each(
            f"<table><tr><th>Case<td>{LINK}<tr><th>Number<td>{{code}}<tr><th>Filed"
            f"<td>{{date}}</table>"
        ),
        "name code date url",
    ),
    "labelled paragraphs": (
        each(
            f"<h4>{LINK}</h4><p>Docket: {{code}}</p><p>Filed: {{date}}</p>"
            f"<p>Author: {{judge}}</p><hr>"
        ),
        "name code date url judge",
    ),
    "labels in one line": (
        each(
            f"<div>{LINK}"
            f"<div>Case Number: {{code}} Date Filed: {{date}} Author: {{judge}}</div></div>"
        ),
        "name code date url judge",
    ),
    "definitions": (
        "<dl>" + each(f"<dt>{LINK}<dd>{{code}}<dd>{{date}}<dd>{{summary}}") + "</dl>",
        "name code date url summary",
    ),
    "divisions as a table": (
        "<div><div class=row><div class=c>No.</div><div class=c>Case</div>"
        "<div class=c>Date</div></div>"
        + each(
            f"<div class=row><div class=c>{{code}}</div><div class=c>{LINK}</div>"
            f"<div class=c>{{date}}</div></div>"
        )
        + "</div>",
        "name code date url",
    ),
    "cells with no rows": (
        "<div class=grid>"
        + each(f"<div>{{code}}</div><div>{LINK}</div><div>{{date}}</div>")
        + "</div>",
        "name code date url",
    ),
    "labels for phones": (
        table(
            f"<tr><td><b class=label>No.</b> {{code}}<td><b class=label>Case</b> {LINK}"
            f"<td><b class=label>Date</b> {{date}}"
        ),
        "name code date url",
    ),
    "edited by hand": (
        table(
            lambda r: [
                f"<tr><td><p>{{date}}</p><td><p>{CODE}</p><td><p>{{name}}</p>",
                f"<tr><td>{{date}}<td><span>{CODE}</span><td><font><i>{{name}}</i></font>",
                '<tr><td><div>{date}</div><td><a href="{url}"><b>{code}</b></a>&nbsp;'
                "<td>{name}<br>",
            ][r.n % 3]
        ),
        "name code date url",
    ),
    "a second link for some": (
        table(
            lambda r: (
                f"<tr><td>{{date}}<td>{{code}}<td>{LINK}"
                + ' <a href="/errata/{n}.pdf">Errata</a>' * (r.n % 4 == 1)
            )
        ),
        "name code date url",
    ),
    "links with no text": (
        table('<tr><td><a href="{url}"><img src="/pdf.gif"></a><td>{code}<td>{name}<td>{date}'),
        "name code date url",
    ),
    "a table in a table's cell": (
        "<table><tr><td><a href=/a>Rules</a><br><a href=/b>Forms</a><td>"
        + table(
            f"<tr><td>{CODE}<td>{{name}}<td>{{date}}",
            "<tr><td><b>No.</b><td><b>Case</b><td><b>Date</b>",
        )
        + "</table>",
        "name code date url",
    ),
    "panels that are shut": (
        by_day(
            '<div class=panel><button>{date}</button><div style="display:none">{rows}</div></div>',
            f"<p>{CODE}<br>{{name}}</p>",
        ),
        "name code date url",
    ),
    "preformatted lines": (
        "<pre>" + each(f"{CODE}   {{date}}   {{name}}\n") + "</pre>",
        "name code date url",
    ),
    "one day for all": (
        f"<h2>Opinions filed on {ROWS[0].date}</h2>"
        f"<ol>{each(f'<li>{CODE}: {{name}}', ROWS[:4])}</ol>",
        "name code date url",
    ),
    "search results": (
        "<form>"
        + "".join(
            f"<label><input type=checkbox> Year {n} <i>({n % 97})</i></label>"
            for n in range(1990, 2024)
        )
        + "</form>"
        + each(
            f"<article><h3>{LINK}</h3><p><span>{{code}}</span> | "
            f"<span>{{date}}</span> | <span>{{judge}}</span></p><p>{{summary}}</p></article>",
            ROWS[:6],
        ),
        "name code date url judge summary",
    ),
    "only links": (
        "<ul>" + each(f"<li>{LINK}") + "</ul>",
        "name url",
    ),
    "a leading story": (
        each(
            lambda r: (
                f"<div class='story {'lead' * (r.n == 0)}'>"
                + "<img src=/big.jpg>" * (r.n == 0)
                + (f"<h2>{LINK}</h2>" if r.n == 0 else f"<h3>{LINK}</h3>")
                + "<time>{date}</time><p>{summary}</p></div>"
            )
        ),
        "name url date summary",
    ),
    "a grid in a table": (
        table(
            lambda r: "<tr>" * (r.n % 3 == 0) + f"<td><img src=/{{n}}.jpg><br>{LINK}<br>{{price}}"
        ),
        "name url price",
    ),
    "badges before the name": (
        each(
            lambda r: (
                "<div class=item>"
                + "<span>New</span>" * (r.n % 3 == 0)
                + "<span>-20%</span>" * (r.n % 4 == 0)
                + f"<span>{LINK}</span><span>{{judge}}</span><span>{{price}}</span></div>"
            )
        ),
        "name url price judge",
    ),
    "two columns of records": (
        "".join(
            f"<div class={side}>{each(f'<p>{LINK}<br>{{code}}<br>{{date}}</p>', rows)}</div>"
            for side, rows in (("left", ROWS[:6]), ("right", ROWS[6:]))
        ),
        "name code date url",
    ),
    "a link among other links": (
        table(
            "<tr><td>{date}<td>{name}<td>"
            + f'{CODE} | <a href="/audio/{{n}}">Audio</a> | <a href="/brief/{{n}}">Briefs</a>'
        ),
        "name code date url",
    ),
    "a day only in its first row": (
        table(
            lambda r: "<tr><td>" + "{date}" * (r.n % 4 == 0) + f"<td>{CODE}<td>{{name}}",
            "<tr><th>Date<th>No.<th>Case",
        ),
        "name code date url",
    ),
    "a day in each heading row": (
        "<table>"
        + by_day(
            "<tbody><tr><th colspan=2>Filed {date}{rows}</tbody>", f"<tr><td>{CODE}<td>{{name}}"
        )
        + "</table>",
        "name code date url",
    ),
    "days and kinds above": (
        by_day(
            "<h2>{date}</h2><h3>Published</h3>"
            "<p>The court has filed these today, and more will follow.</p><table>{rows}</table>",
            f"<tr><td>{CODE}<td>{{name}}",
        ),
        "name code date url",
    ),
    "a day far above": (
        by_day(
            "<div><h2>{date}</h2><ul>"
            + "<li><a href=/x>Print</a>" * 9
            + "</ul><div>{rows}</div></div>",
            f"<div class=case>{CODE}<span>{{name}}</span></div>",
        ),
        "name code date url",
    ),
    "short days": (
        by_day("<p><b>{date}</b></p>{rows}", f"<p>{{code}} {LINK}</p>").replace(
            ", 2024</b>", ", 2024:</b>"
        ),
        "name code date url",
    ),
    "a code with a label in the link": (
        each(
            '<div><a href="{url}">Case No. {code}</a><div>{name}</div>'
            "<div>Filed {date} by Judge {judge}</div></div>"
        ),
        "name code date url judge",
    ),
    "fields parted by semicolons": (
        "<ul>" + each(f"<li>{LINK}; {{code}}; {{cite}}; {{judge}}; {{date}}") + "</ul>",
        "name code date url judge cite",
    ),
    "name and code with no mark": (
        table('<tr><td>{date}<td><a href="{url}">{name} {code}</a>'),
        "name code date url",
    ),
    "a name cut by markup": (
        table(
            lambda r: f"<tr><td>{CODE}<td>" + r.name.replace(" v. ", " <i>v.</i> ") + "<td>{date}"
        ),
        "name code date url",
    ),
    "a name on several lines": (
        table(
            lambda r: f"<tr><td>{CODE}<td>" + r.name.replace(" v. ", "<br>v.<br>") + "<td>{date}"
        ),
        "name code date url",
    ),
    "a name cut by markup, in a line": (
        each(
            lambda r: f"<p>{CODE} <b>" + r.name.replace(" v. ", " <i>v.</i> ") + "</b> {date}</p>"
        ),
        "name code date url",
    ),
    "a note after some names": (
        table(
            lambda r: (
                f"<tr><td>{CODE}<td>{{name}}"
                + "<br><font color=red>Corrected today</font>" * (r.n % 4 == 2)
                + "<td>{date}"
            )
        ),
        "name code date url",
    ),
    "a cell more in some rows": (
        table(lambda r: f"<tr><td>{CODE}<td>{{name}}<td>{{date}}" + "<td>Revised" * (r.n % 5 == 1)),
        "name code date url",
    ),
    "row headings": (
        table(
            f"<tr><th scope=row>{CODE}<td>{{name}}<td>{{date}}",
            "<thead><tr><th>No.<th>Case<th>Date</thead>",
        ),
        "name code date url",
    ),
    "spacer rows and cells": (
        table(
            f"<tr><td>{CODE}<td>&nbsp;<td>{{name}}<td><img src=/dot.gif><td>{{date}}"
            "<tr><td colspan=5><hr>"
        ),
        "name code date url",
    ),
    "headings that come again": (
        table(
            lambda r: (
                "<tr><td>Number<td>Title<td>Date" * (r.n % 4 == 0)
                + f"<tr><td>{CODE}<td>{{name}}<td>{{date}}"
            )
        ),
        "name code date url",
    ),
    "a pager in the table": (
        table(
            f"<tr><td>{CODE}<td>{{name}}<td>{{date}}",
            "<tr><td colspan=3><table><tr><td>1<td><a href=?p=2>2</a><td>"
            "<a href=?p=3>3</a></table><tr><th>No.<th>Case<th>Date",
        ),
        "name code date url",
    ),
    "striped classes": (
        each(
            lambda r: (
                f"<div class={['light', 'dark'][r.n % 2]}>{LINK}<p>{{code}}</p>"
                f"<p>{{date}}</p></div>"
            )
        ),
        "name code date url",
    ),
    "three rows to a record": (
        table(f"<tr><td>Case:<td>{LINK}<tr><td>Number:<td>{{code}}<tr><td>Date:<td>{{date}}"),
        "name code date url",
    ),
    "bare text between rules": (
        each("{code}<br>{name}<br>{date} <a href='{url}'>PDF</a><br><br>"),
        "name code date url",
    ),
    "quoted summaries": (
        each(
            lambda r: (
                f"<p><b>{CODE} {{name}}</b> {{date}}</p>"
                + "<blockquote>{summary}</blockquote>" * (1 + r.n % 2)
            )
        ),
        "name code date url",
    ),
    "a long text beside few records": (
        "".join(
            f"<p>{row.summary} <a href=/rule/{row.n}>Rule {row.n}</a> says so.</p>" for row in ROWS
        )
        + "<table>"
        + each(f"<tr><td>{CODE}<td>{{name}}<td>{{date}}", ROWS[:6])
        + "</table>",
        "name code date url",
    ),
    "an archive at the side": (
        "<div><ul>"
        + "".join(f"<li><a href=/m/{n}>May {1980 + n}</a> ({n + 3})" for n in range(40))
        + "</ul></div>"
        + each(
            f"<div class=post><h2>{LINK}</h2><small>{{date}} by "
            f"<a href=/u/{{judge}}>{{judge}}</a></small></div>",
            ROWS[:7],
        ),
        "name date url judge",
    ),
    "a calendar at the side": (
        "<table>"
        + "".join(
            "<tr>" + "".join(f"<td><a href=/d/{w * 7 + d}>{w * 7 + d}</a>" for d in range(1, 8))
            for w in range(5)
        )
        + "</table>"
        + each(f"<p>{CODE} {{name}}</p>", ROWS[:6]),
        "name code url",
    ),
    "a copy for phones": (
        table(f"<tr><td>{CODE}<td>{{name}}<td>{{date}}")
        + f"<div hidden>{each(f'<div>{CODE}<p>{{name}}<p>{{date}}</div>')}</div>",
        "name code date url",
    ),
    "a file's size in the link": (
        "<ul>"
        + each(lambda r: f'<li>{{date}}: <a href="{{url}}">{{name}} (PDF, {r.n * 13 + 90} KB)</a>')
        + "</ul>",
        "name date url",
    ),
    "a count with its word": (
        each(
            lambda r: (
                f"<div class=topic><h3>{LINK}</h3><span>by {{judge}}</span> "
                f"<span>{r.n} {'reply' if r.n == 1 else 'replies'}</span></div>"
            )
        ),
        "name url judge",
    ),
    "prices with words": (
        each(
            lambda r: (
                f"<li class=item>{LINK}<p>"
                + "from " * (r.n % 3 == 0)
                + "{price} incl. VAT</p></li>"
            )
        ),
        "name url price",
    ),
}
