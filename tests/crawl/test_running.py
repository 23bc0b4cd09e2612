"""A run as a user sees it: its commands, manners, limits and summary."""

import csv
import gzip
import ssl
import subprocess
import sys
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from desdl_scrapy.demo.new_project import create_project
from tests.support import FAST, Reply, environment, json_lines, plain, run_program

EACH_LINK = '<FOREACH PATH="//a"><INVOKE SERVICE="Item" PATH="."/></FOREACH>'
ITEM = '<SERVICE NAME="Item"><VAR NAME="Title" PATH="//h1"/></SERVICE>'


def shop(**pages):
    links = "".join(f'<a href="/{name}">x</a>' for name in pages)
    return {"/": links} | {f"/{name}": page for name, page in pages.items()}


def test_scrapy_lists_and_crawls_a_site_as_desdl_run_does(project, serve):
    site = serve(shop(a="<h1>Awl</h1>", b=Reply("", 403)))
    project.script(site.url, EACH_LINK, ITEM)
    assert run_program("scrapy", "list", cwd=project.folder).stdout == "shop\n"

    done = run_program("scrapy", "crawl", "shop", *FAST, cwd=project.folder)
    assert done.returncode == 1
    assert done.stderr.splitlines() == [
        "shop: 2 pages, 1 record, 1 failed",
        "  shop: 1 record (1 added)",
        f"  failed: {site.url}/b: HTTP 403 Forbidden",
        "Run 1 is stored in sqlite:///harvest.db",
    ]
    assert project.records() == [{"Title": "Awl"}]

    project.script(site.url, '<INVOKE SERVICE="Nowhere" URL="/"/>')
    done = run_program("scrapy", "crawl", "shop", cwd=project.folder)
    assert done.returncode == 2
    assert done.stderr.startswith("patterns/shop/site.desdl:3: there is no service Nowhere")


def test_a_run_obeys_robots_and_says_who_it_is(project, serve):
    robots = Reply("User-agent: *\nDisallow: /b", headers={"Content-Type": "text/plain"})
    site = serve(shop(a="<h1>Awl</h1>", b="<h1>Bit</h1>") | {"/robots.txt": robots})
    project.script(site.url, EACH_LINK, ITEM)
    assert "1 forbidden by robots.txt" in project.run()
    assert site.targets == ["/", "/a"]
    assert site.log[0].headers["user-agent"].startswith("desdl-scrapy/")


def test_a_plain_run_opens_no_port_and_loads_no_browser(project, serve):
    (project.folder / "pipelines/probe.py").write_text("""
import gc, socket, sys

def probe(invocation):
    sockets = [each for each in gc.get_objects() if isinstance(each, socket.socket)]
    open_ones = [each for each in sockets if each.fileno() >= 0]
    invocation.variables["Ports"] = sum(
        each.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN) for each in open_ones
    )
    invocation.variables["Browser"] = "playwright" in sys.modules
""")
    project.script(serve({"/": "x"}).url, '<INVOKE DESDLET="probe save2db"/>')
    project.run("-O", "out.jsonl")
    assert project.records() == [{"Ports": 0, "Browser": False}]


def test_a_certificate_that_nobody_vouches_for_is_refused(project, serve, tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    hosts = x509.SubjectAlternativeName([x509.DNSName("localhost")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1))
        .add_extension(hosts, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plainly = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plainly)
    (tmp_path / "site.pem").write_bytes(private + certificate.public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "site.pem")
    site = serve({"/": "<h1>Awl</h1>"})
    site.socket = context.wrap_socket(site.socket, server_side=True)
    project.script(f"https://localhost:{site.server_port}/", '<VAR NAME="Title" PATH="//h1"/>')
    assert "its certificate cannot be verified" in project.run(status=1)
    project.run("-s", "DOWNLOAD_VERIFY_CERTIFICATES=False")
    assert project.records() == [{"Title": "Awl"}]


def test_scrapys_proxy_and_cache_keep_working(project, serve):
    proxy = serve({"http://shop.test/": "<h1>Awl</h1>"})
    project.script("http://shop.test/", '<VAR NAME="Title" PATH="//h1"/>')
    for _ in range(2):
        project.run("-s", "HTTPCACHE_ENABLED=True", env={"http_proxy": proxy.url})
    assert proxy.targets == ["http://shop.test/robots.txt", "http://shop.test/"]
    assert project.records() == [{"Title": "Awl"}]


def test_a_csv_feed_has_every_column_and_no_formula(project, serve):
    steps = """<VAR NAME="Title" PATH="//h1"/><EMIT/>
        <VAR NAME="Tag" PATH="//i" LIST="true"/><EMIT/>"""
    project.script(serve({"/": "<h1>=1+1</h1><i>a</i><i>b</i>"}).url, steps)
    project.run("-O", "out.csv", "--db", "none")
    with (project.folder / "out.csv").open(newline="") as file:
        rows = [(row["Title"], row["Tag"]) for row in csv.DictReader(file)]
    assert rows == [("'=1+1", ""), ("'=1+1", "a"), ("'=1+1", "b")]
    assert not (project.folder / "harvest.db").exists()


def test_limit_trace_and_the_warning_for_a_path_that_never_matched(project, serve):
    site = serve(shop(a="<h1>Awl</h1><b>dear</b>", b="<h1>Bit</h1>", c="<h1>Cog</h1>"))
    item = """<SERVICE NAME="Item"><VAR NAME="Title" PATH="//h1"/>
        <VAR NAME="Price" PATH="//b" TYPE="price"/><VAR NAME="Maker" CSS=".maker"/></SERVICE>"""
    project.script(site.url, EACH_LINK, item)
    said = project.run("--limit", 2, "--trace")
    assert site.targets == ["/", "/a"]
    for line in [
        f"Item reads {site.url}/a",
        "line 4: Title (//h1) matched 1: 'Awl'",
        f"line 3: invokes Item on GET {site.url}/b",
        "site.desdl:5: Maker (.maker) never matched, in 1 try",
        "1 value did not convert",
        "cut short by its limit",
    ]:
        assert line in said


def test_bad_pages_fail_alone(project, serve):
    bomb = Reply(gzip.compress(b" " * 40_000_000), headers={"Content-Encoding": "gzip"})
    site = serve(
        shop(
            binary=bytes(range(256)) * 1000,
            deep="<h1>Deep</h1>" + "<div>" * 100_000,
            bomb=bomb,
            huge=Reply("x", headers={"Content-Length": 2**40}),
            xml=Reply("<a><b></a>", headers={"Content-Type": "text/xml"}),
            file=Reply("", 302, {"Location": (project.folder / "scrapy.cfg").as_uri()}),
            refresh=f'<meta http-equiv=refresh content="0;{project.folder.as_uri()}/harvest.db">',
            fine="<h1>Fine</h1>",
        )
    )
    project.script(site.url, EACH_LINK, ITEM)
    said = project.run(status=1)
    for page, cause in {
        "bomb": "it is over the size limit",
        "deep": "its elements are nested over the limit",
        "xml": "the page is not well-formed XML",
        "file": "this page may not lead to file:",
        "refresh": "this page may not lead to file:",
    }.items():
        assert f"{site.url}/{page}: {cause}" in said
    assert "(DOWNLOAD_MAXSIZE) (and 1 more)" in said
    assert project.records() == [{"Title": "Fine"}, {}]


def test_a_projects_database_is_the_same_from_each_of_its_folders(project, serve):
    project.script(serve({"/": "<h1>Kettle</h1>"}).url, '<VAR NAME="Title" PATH="//h1"/>')
    assert "sqlite:///../../harvest.db" in project.run(cwd=project.site)
    assert project.records() == [{"Title": "Kettle"}]


def test_a_database_that_cannot_be_opened_gets_one_line_and_spoils_no_feed(project):
    project.script("http://shop.test/", "<EMIT/>")
    (feed := project.folder / "out.jsonl").write_text("kept")
    said = project.run("--db", "nowhere/x.db", "-O", feed.name, status=2)
    assert said == "sqlite:///nowhere/x.db: is in a folder that does not exist; check the path\n"
    assert feed.read_text() == "kept"


def test_only_an_argument_makes_a_second_harvest_which_can_be_retired(project, serve):
    site = serve({"*": lambda request: f"<h1>{request.target}</h1>"})
    steps = '<VAR NAME="Title" PATH="//h1"/>'
    project.script(f"{site.url}/tea", steps)
    project.run()
    project.script(f"{site.url}/$q", steps, '<PARAM NAME="q" DEFAULT="tea"/>')
    assert "(no change)" in project.run("-a", "q=tea")
    assert "`desdl retire 2` removes them" in project.run("-a", "q=jam")
    assert project.records() == [{"Title": "/jam"}, {"Title": "/tea"}]
    assert "shop: 0 records (1 removed)" in project.desdl("retire", 1).stderr
    assert project.records() == [{"Title": "/jam"}]
    assert len(project.stored("export", "shop", "--run", 3)) == 2
    assert "retire" not in project.run()
    project.script(f"{site.url}/$q", steps, '<PARAM NAME="q" DEFAULT="jam"/>')
    assert "`desdl retire 3` removes them" in project.run()  # no run can bring those up to date


def test_a_cookie_goes_back_in_the_bytes_that_it_came_in(project, serve):
    site = serve({"/": Reply("", 302, {"Location": "/in", "Set-Cookie": "who=José"}), "/in": ""})
    project.script(site.url, "<EMIT/>")
    project.run()
    assert site.log[1].headers["cookie"] == "who=José"  # the test's server speaks Latin-1


def test_a_pager_that_leads_in_circles_ends_and_gives_each_record_once(project, serve):
    def page(request):
        here = request.target[1]
        links = "".join(
            f'<a href="/{each}?t={request.time}">x</a>' for each in "abc" if each != here
        )
        return f"<h1>{here}</h1>{links}"

    steps = """<VAR NAME="Title" PATH="//h1"/><EMIT/>
        <FOREACH PATH="//a"><INVOKE SERVICE="Start" PATH="."/></FOREACH>"""
    site = serve({"*": page})
    project.script(f"{site.url}/a", steps)
    project.run()
    assert len(site.log) < 30
    assert [each["Title"] for each in project.records()] == list("abc")


def test_an_archive_with_many_empty_days_is_read_to_its_end(project, serve):
    def day(request):
        number = int(request.target[1:])
        more = f'<a href="/{number + 1}">Next</a>' if number < 30 else ""
        return f"<li>Pinned</li>{f'<li>Post {number}</li>' * (number % 2)}{more}"

    steps = """<FOREACH PATH="//li"><VAR NAME="Title" PATH="."/></FOREACH>
        <INVOKE SERVICE="Start" PATH="//a"/>"""
    project.script(serve({"*": day}).url + "/0", steps)
    assert "31 pages" in project.run("-s", "DESDL_MAX_BARREN_PAGES=5")


def test_many_searches_that_find_the_same_first_page_are_no_endless_pager(project, serve):
    searches = "".join(f'<a href="/find?zip={code}">{code}</a>' for code in range(60))
    found = '<a id="item" href="/item">x</a><a id="next" href="/last">Next</a>'
    site = serve({"/": searches, "/find": found, "/last": "<p>", "/item": "<h1>Store</h1>"})
    steps = """<FOREACH PATH="//a"><VAR NAME="Zip" PATH="."/>
        <INVOKE SERVICE="Found" PATH="."/></FOREACH>"""
    more = """<SERVICE NAME="Found"><INVOKE SERVICE="Item" PATH="//a[@id='item']"/>
        <INVOKE SERVICE="Found" PATH="//a[@id='next']"/></SERVICE>
        <SERVICE NAME="Item"><EMIT/></SERVICE>"""
    project.script(site.url, steps, more)
    project.run()
    assert site.targets.count("/last") == 60


def test_a_pager_without_end_is_stopped_and_reported(project, serve):
    def page(request):
        number = int(request.target.partition("=")[2])
        rows = f"<li>Item {number}" if number < 3 else "Nothing here"
        return f'Page {number} <ul>{rows}</ul><a href="?p={number + 1}">Next</a>'

    steps = """<FOREACH PATH="//li"><VAR NAME="Title" PATH="."/></FOREACH>
        <INVOKE SERVICE="Start" PATH="//a"/>"""
    site = serve({"/": page})
    project.script(f"{site.url}/?p=1", steps)
    assert "a pager seems to have no end" in project.run(status=1)
    assert len(site.log) < 60
    assert project.records() == [{"Title": "Item 1"}, {"Title": "Item 2"}]
    assert "it is 5 pages deep" in project.run("-s", "DESDL_MAX_DEPTH=5", status=1)


def test_strict_order_takes_a_page_where_the_script_first_reaches_it(project, serve):
    links = {"/": "ab", "/a": "bc", "/b": "", "/c": ""}
    site = serve(
        {path: "<p>" + "".join(f"<a href=/{to}>x</a>" for to in to) for path, to in links.items()}
    )
    project.script(site.url, EACH_LINK.replace("Item", "Start"), root='ORDER="strict"')
    project.run()
    assert site.targets == ["/", "/a", "/b", "/c"]


def test_a_record_that_cannot_be_stored_fails_its_page_and_all_else_is_kept(project, serve):
    (project.folder / "pipelines/odd.py").write_text("""
class Odd:
    def process_item(self, item):
        if item["Title"] == "Cog":
            raise ValueError("no cogs")
        return item | {"Title": object()} if item["Title"] == "Bit" else item
""")
    site = serve(shop(a="<li>Awl<li>Bit", c="<li>Cog<li>Die"))
    item = """<SERVICE NAME="Item"><FOREACH PATH="//li"><VAR NAME="Title" PATH="."/>
        <INVOKE DESDLET="Odd save2db"/></FOREACH></SERVICE>"""
    project.script(site.url, EACH_LINK, item)
    done = project.desdl("run", "shop", *FAST)
    assert done.returncode == 1
    assert f"{site.url}/a: a record was not stored" in done.stderr
    assert f"{site.url}/c: ValueError: no cogs" in done.stderr
    assert project.records() == [{"Title": "Awl"}, {"Title": "Die"}]


def test_a_failed_page_removes_nothing_beneath_it_but_a_gone_one_does(project, serve):
    pages = shop(a='<a href="/a1">x</a>', b='<a href="/b1">x</a>', c='<a href="/c1">x</a>')
    site = serve(pages | {f"/{name}1": f"<h1>{name}</h1>" for name in "abc"})
    shelf = f'<SERVICE NAME="Shelf">{EACH_LINK}</SERVICE>'
    project.script(site.url, EACH_LINK.replace("Item", "Shelf"), shelf + ITEM)
    project.run()
    site.pages |= {"/a": Reply("", 403), "/b": Reply("", 410)}
    project.run(status=1)
    assert project.records() == [{"Title": "a"}, {"Title": "c"}]


def test_json_pages_lead_on_from_a_list_of_urls(project, serve):
    as_json = {"Content-Type": "application/json"}
    site = serve(
        {
            "/1": Reply('{"items": [{"name": "Awl"}], "next": "/2"}', headers=as_json),
            "/2": Reply('{"items": [{"name": "Bit"}], "next": null}', headers=as_json),
            "/3": Reply('{"items": [{"name": "Cog"}]}', headers=as_json),
        }
    )
    (project.site / "more.txt").write_text(f"{site.url}/3\n{site.url}/1\n")
    steps = """<VAR NAME="Items" JSON="items"/>
        <FOREACH FROM="$Items"><VAR NAME="Name" JSON="name"/></FOREACH>
        <FOREACH PATH="/"><VAR NAME="Next" JSON="next"/>
        <INVOKE SERVICE="Start" URL="$Next"/></FOREACH>"""
    project.script(f"{site.url}/1", steps, '<INIT SERVICE="Start" URLS="more.txt"/>')
    project.run()
    assert [each["Name"] for each in project.records()] == ["Awl", "Bit", "Cog"]


def test_a_site_is_recorded_once_and_replayed_offline(project, serve):
    site = serve(shop(a="<h1>Awl</h1><b>4</b>", b="<h1>Bit</h1><b>5</b>"))
    param = '<PARAM NAME="key" SECRET="true"/>'
    item = ITEM.replace("</S", '<VAR NAME="Price" PATH="//b"/></S')
    project.script(f"{site.url}/?key=$key", EACH_LINK, param + item)
    done = project.desdl("test", "--record", "-a", "key=hush-hush", *FAST)
    assert done.returncode == 0, done.stderr
    expected = json_lines((project.site / "expected.jsonl").read_text())
    assert plain(expected) == [{"Title": "Awl", "Price": "4"}, {"Title": "Bit", "Price": "5"}]
    assert not any(b"hush" in file.read_bytes() for file in project.site.rglob("*.*"))

    site.log.clear()
    assert project.desdl("test").returncode == 0
    project.script(f"{site.url}/?key=$key", EACH_LINK, param + item.replace("//b", "//h1"))
    done = project.desdl("test")
    assert done.returncode == 1
    assert "2 of 2 expected records are missing or differ\n" in done.stderr
    assert f"{site.url}/a, Title 'Awl': Price is 'Awl', not '4'" in done.stderr
    assert site.log == []


def test_a_site_of_files_passes_its_test_after_a_move_beside_one_with_no_recording(project):
    (project.site / "page.html").write_text('<a href="more.html">More</a>')
    project.script("page.html", '<VAR NAME="Link" PATH="//a/@href" TYPE="url"/>', root='NAME="a"')
    assert project.desdl("test", "--record").returncode == 0
    project.site.rename(project.site.with_name("moved é"))
    project.site.mkdir()
    project.script("page.html", "<EMIT/>")
    done = project.desdl("test")
    assert (done.returncode, done.stderr.splitlines()) == (
        0,
        ["patterns/moved é/site.desdl: ok, 1 record", "patterns/shop/site.desdl: not recorded"],
    )
    assert project.desdl("test", "shop").returncode == 2


def test_a_script_that_an_editor_gave_another_suffix_is_pointed_out(project):
    (project.site / "site.desdl.txt").write_text("<DESDL/>")
    for command in (["check"], ["run", "shop"]):
        done = project.desdl(*command)
        assert done.returncode == 2
        assert "patterns/shop: it has no site.desdl; rename site.desdl.txt" in done.stderr


def test_light_commands_import_neither_scrapy_nor_sqlalchemy(project):
    create_project(project.folder, demo=True)
    project.script("http://shop.test/", '<VAR NAME="Title" PATH="//h1"/>')
    (project.folder / "page.html").write_text("<h1>Awl</h1>")
    (project.folder / "objects.jsonl").write_text('{"Title": "Awl"}')
    examples = '{"examples": [{"page": "page.html", "objects": [{"Title": "Awl"}]}]}'
    (project.folder / "examples.json").write_text(examples)
    for command in [
        "--help",
        "check",
        "learn examples.json -o p.oep.json",
        "extract p.oep.json page.html",
        "query objects.jsonl --project Title",
    ]:
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "desdl_scrapy", *command.split()],
            cwd=project.folder,
            env=environment(),
            capture_output=True,
            text=True,
            check=True,
        )
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "click" in imported
        assert not imported & {"scrapy", "sqlalchemy"}, command
