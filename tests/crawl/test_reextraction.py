"""`DESDL_ARCHIVE` and `desdl reextract`."""

import gzip
import shutil

from warcio.archiveiterator import ArchiveIterator

from tests.support import Reply, json_lines, plain

ARCHIVE = "-sDESDL_ARCHIVE=kept/pages"
EACH_LINK = '<FOREACH PATH="//a"><INVOKE SERVICE="Item" PATH="."/></FOREACH>'
TITLE, MAKER = '<VAR NAME="T" PATH="//h1"/>', '<VAR NAME="Maker" PATH="//s"/>'


def item(*steps):
    return f'<SERVICE NAME="Item">{"".join(steps)}</SERVICE>'


def reextract(project, site, *arguments, status=0):
    site.log.clear()
    done = project.desdl("reextract", "shop", *arguments)
    assert (done.returncode, "Traceback" in done.stderr, site.log) == (status, False, []), done
    return sorted(json_lines(done.stdout), key=str), done.stderr


def archived(project):
    return b"".join(gzip.decompress(f.read_bytes()) for f in project.folder.rglob("*.warc.gz"))


def test_a_new_column_gets_each_runs_past_and_nothing_is_stored(project, serve):
    packed = gzip.compress("<h1>Größe</h1><s>Old</s>".encode("latin-1"))
    headers = {"Content-Encoding": "gzip", "Content-Type": "text/html; charset=latin-1"}
    steady = Reply("<h1>Jug</h1><s>Same</s>", headers={"ETag": '"1"'})
    site = serve(
        {
            "/": '<a href="/moved"></a><a href="/b"></a>',
            "/moved": Reply("", 302, {"Location": "/caf\xc3\xa9"}),
            "/caf%C3%A9": Reply(packed, headers=headers),
            "/b": lambda request: Reply("", 304) if "if-none-match" in request.headers else steady,
        }
    )
    project.script(site.url, EACH_LINK, item(TITLE))
    project.run(ARCHIVE)
    site.pages["/caf%C3%A9"] = "<h1>Größe</h1><s>New</s>"
    project.run(env={"DESDL_ARCHIVE": "kept/pages"})
    project.script(site.url, EACH_LINK, item(TITLE, MAKER))

    past, _ = reextract(project, site, "--run", 1, "--run", 2)

    assert [(each["_run"], each["T"], each["Maker"]) for each in past] == [
        (2, "Größe", "New"),
        (1, "Größe", "Old"),
        (1, "Jug", "Same"),
        (2, "Jug", "Same"),
    ]
    assert past[0]["_seen"] == project.stored()[0]["_seen"]
    assert (project.records(), len(project.stored("runs"))) == ([{"T": "Größe"}, {"T": "Jug"}], 2)
    files = list(project.folder.glob("kept/pages/shop/*/*.warc.gz"))
    assert len(files) == 2
    with files[0].open("rb") as stream:
        records = ArchiveIterator(stream, check_digests="raise")
        read = {r.rec_headers["WARC-Target-URI"]: r.content_stream().read() for r in records}
    assert read[f"{site.url}/b"] == steady.body.encode()


def test_an_archive_has_no_secret_and_is_read_without_one(project, serve):
    account = gzip.compress(b"<h1>Hello p@ss word</h1><s>Ann</s>")
    welcome = {"Location": "/me?k=p%40ss+word", "Set-Cookie": "session=t0ken"}
    site = serve(
        {
            "/Porto": '<form method="post" action="/in"><input name="pw"></form>',
            "/in": Reply("", 303, welcome),
            "/me": Reply(account, headers={"Content-Encoding": "gzip"}),
        }
    )
    login = '<FORMPARAM NAME="pw" VALUE="$pw"/><INVOKE SERVICE="Item" PATH="//form"/>'
    params = '<PARAM NAME="pw" SECRET="true"/><PARAM NAME="city"/>'
    url = site.url.replace("//", "//ann:basic@") + "/$city"
    project.script(url, login, params + item(TITLE))
    project.run(ARCHIVE, "-apw=p@ss word", "-acity=Porto")
    project.script(url, login, params + item(TITLE, MAKER))

    kept = archived(project)
    assert b"Hello [secret]" in kept
    assert [
        each for each in (b"p@ss", b"p%40ss", b"t0ken", b"basic", b"YW5u") if each in kept
    ] == []
    assert plain(reextract(project, site)[0]) == [{"T": "Hello [secret]", "Maker": "Ann"}]


def test_a_secret_is_masked_in_a_page_that_is_a_gzip_file(project, serve):
    site = serve({"/": gzip.compress(b"<h1>Jug</h1><s>hush-hush</s>")})
    project.script(site.url, TITLE + MAKER, '<PARAM NAME="key" SECRET="true"/>')
    project.run(ARCHIVE, "-akey=hush-hush")
    assert plain(reextract(project, site)[0]) == [{"T": "Jug", "Maker": "[secret]"}]


def test_requests_that_differ_only_in_a_header_or_a_body_keep_their_own_answers(project, serve):
    site = serve({"*": lambda each: f"<h1>{each.headers.get('x-n')} {each.body.decode()}</h1>"})
    call = '<INVOKE SERVICE="Item" URL="/api"><HEADER NAME="X-N" VALUE="{}"/>{}</INVOKE>'
    calls = [call.format(n, f'<BODY TYPE="json">[{m}]</BODY>') for n, m in ("11", "12", "21")]
    project.script(site.url, "".join(calls), item(TITLE))
    project.run(ARCHIVE)
    project.script(site.url, calls[1] + calls[2], item(TITLE))
    assert plain(reextract(project, site)[0]) == [{"T": "1 [2]"}, {"T": "2 [1]"}]


def test_a_page_that_the_run_lacks_fails_unless_the_run_had_a_limit(project, serve):
    site = serve({"/": '<a href="/a"></a><a href="/b"></a>', "*": "<h1>Jug</h1>"})
    project.script(site.url, '<INVOKE SERVICE="Item" PATH="//a"/>', item(TITLE))
    project.run(ARCHIVE)
    project.script(site.url, EACH_LINK, item(TITLE))
    project.run(ARCHIVE, "--limit", 2)

    records, said = reextract(project, site, "--run", 1, status=1)
    assert len(records) == 1 and f"{site.url}/b: it is not in the archive" in said
    assert len(reextract(project, site)[0]) == 1


def test_a_local_page_is_read_as_it_was_and_an_archive_may_move(project, serve):
    (page := project.site / "page.html").write_text("<h1>Old</h1>")
    project.script("page.html", TITLE)
    project.run(ARCHIVE)
    project.run()
    page.write_text("<h1>New</h1>")
    site = serve({})
    shutil.move(project.folder / "kept/pages", project.folder / "moved")

    assert "run 2 has no archive" in reextract(project, site, "--run", 2, status=2)[1]
    assert "if it has moved" in reextract(project, site, status=2)[1]
    assert plain(reextract(project, site, "-sDESDL_ARCHIVE=moved")[0]) == [{"T": "Old"}]


def test_an_archive_that_cannot_be_written_costs_no_harvest(project, serve):
    site = serve({"/": "<h1>Jug</h1>"})
    project.script(site.url, TITLE)
    assert "cannot be made a folder" in project.run("-sDESDL_ARCHIVE=scrapy.cfg", status=2)
    (project.folder / "kept/pages").mkdir(parents=True)
    (project.folder / "kept/pages/shop").touch()
    assert "ERROR: the archive in kept/pages is not whole" in project.run(ARCHIVE, status=1)
    assert (project.records(), site.targets) == ([{"T": "Jug"}], ["/"])


def test_a_rendered_page_is_rendered_again_from_the_archive(project, serve, chromium):
    script = """new WebSocket(`ws://${location.host}/live`);
        fetch('/data').then(r => r.text()).then(t => document.body.innerHTML = t)"""
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /data",  # which no browser reads
            "/": f"<body><script>{script}</script>",
            "/data": "<h1>Jug</h1><s>Ann</s>",
        }
    )
    project.script(site.url, TITLE, root='BROWSER="always"')
    project.run(ARCHIVE)
    assert "/live" in site.targets
    project.script(site.url, TITLE + MAKER, root='BROWSER="always"')
    assert plain(reextract(project, site)[0]) == [{"T": "Jug", "Maker": "Ann"}]
