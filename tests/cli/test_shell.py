import subprocess

import pytest

from tests.support import BIN, ROOT, Reply, environment

JUGS = """<html lang="en"><h1>Jugs</h1><a href="list.json">next</a>
<table><tr><td>Red jug<td>€3<tr><td>Blue jug<td>€4.50</table>"""


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "jugs.html").write_text(JUGS)
    (tmp_path / "list.json").write_text('{"items": [{"name": "x"}, {"name": "y"}]}')

    def run(typed, *arguments, status=0):
        command = [BIN / "desdl", "shell", *(arguments or ["jugs.html"])]
        options = {"cwd": tmp_path, "env": environment(), "capture_output": True, "text": True}
        done = subprocess.run(command, input=typed, timeout=120, **options)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done.stdout.splitlines(), done.stderr

    return run


def test_the_manuals_dialogue_is_true(shell):
    lines = (ROOT / "docs/shell.md").read_text().split("```text\n")[1].split("```")[0].splitlines()
    typed = [line.removeprefix("desdl> ") for line in lines if line.startswith("desdl> ")]
    assert shell("\n".join(typed))[0] == [line for line in lines if not line.startswith("desdl> ")]


def test_each_language_is_tried_and_an_invoke_leads_on(shell):
    typed = """css tr td:first-child
        html //h1
        <FOREACH PATH="//tr[td > '']|//tr">
          <VAR NAME="Name"
               PATH="td[1]"/>
        </FOREACH>
        <INVOKE SERVICE="List" PATH="//a['next']"/>
        items[*].name
        quit
        //never"""
    assert shell(typed)[0] == [
        *("Red jug", "Blue jug", "<h1>Jugs</h1>"),
        *('{"Name": "Red jug"}', '{"Name": "Blue jug"}', "x", "y"),
    ]


def test_an_error_is_told_and_the_shell_goes_on(shell):
    shown, said = shell(
        '//a[\n$Lost\n<VAR NAME="A" PTH="."/>\n<VAR\n\nopen no.html\n//h1', status=1
    )
    assert shown == ["Jugs"]
    for cause in ("is not closed", "$Lost is not defined", "did you mean PATH?", "cannot be read"):
        assert cause in said
    assert "start an address with https://" in shell("", "shop.example", status=2)[1]


def test_a_sites_headers_cookies_and_secrets_are_used_in_one_session(shell, serve, tmp_path):
    site = serve(
        {
            "/": '<form method="post" action="/in"><input name="pw"></form>',
            "/in": Reply("", 303, {"Location": "/me", "Set-Cookie": "id=7"}),
            "/me": Reply("<p>\x1b[2Jhunter2<p>second", 402, {"X-Total": "9"}),
        }
    )
    (tmp_path / "s.desdl").write_text(f"""<DESDL INDEX="0"><PARAM NAME="pw" SECRET="true"/>
        <HEADER NAME="X-Key" VALUE="k"/><COOKIE NAME="lang" VALUE="pt"/>
        <INIT SERVICE="A" URL="{site.url}/"/><SERVICE NAME="A"><VAR NAME="T" PATH="."/></SERVICE>
        </DESDL>""")
    typed = """<FORMPARAM NAME="pw" VALUE="$pw"/>
        <INVOKE PATH="//form"/>
        //p[0]
        //p[1]
        <VAR NAME="Total" HEADER="X-Total"/>"""

    shown, said = shell(typed, "--site", "s.desdl", "-apw=hunter2")

    assert shown == [r"\x1b[2J[secret]", "second", '{"Total": "9"}']
    assert f"At {site.url}/me (HTTP 402" in said
    assert site.log[1].body == b"pw=hunter2"
    assert (site.log[2].headers["cookie"], site.log[2].headers["x-key"]) == ("lang=pt; id=7", "k")


def test_the_browser_renders_a_page_and_clicks_on_it(shell, serve, chromium):
    page = """<p></p><button onclick="p.append('+')">more</button>
        <script>const p = document.querySelector('p'); p.append('drawn')</script>"""
    typed = '//p\n<INVOKE PATH="//button"/>\n<INVOKE PATH="//button"/>\n//p'
    assert shell(typed, serve({"/": page}).url, "--browser")[0] == ["drawn", "drawn++"]
