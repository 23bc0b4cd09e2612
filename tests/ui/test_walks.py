"""A walk through a site is shown what a run of its script would be."""

from tests.ui.asking import node_of, refusal, script, start_walk, take_step, teach_heading

DRESSED = """<DESDL USER="ann" PASSWORD="$key">
  <SETTING NAME="USER_AGENT" VALUE="Ours/1"/> <SETTING NAME="ROBOTSTXT_OBEY" VALUE="False"/>
  <PARAM NAME="key" SECRET="true"/> <HEADER NAME="X-Key" VALUE="$key"/>
  <COOKIE NAME="currency" VALUE="EUR"/>
  <INIT SERVICE="A" URL="{}/" METHOD="post"/><SERVICE NAME="A"/></DESDL>"""


def again(api, route, walk):
    return api.post(f"navigate/{route}", json=walk | {"page": walk["page"]["id"]})


def test_a_walk_sends_its_scripts_settings_headers_and_cookies_and_only_to_its_site(api, serve):
    other = serve({"*": "Elsewhere"})
    page = f"<a href=/next>Yours is tide-7</a> <area href={other.url}>"
    site = serve({"*": page, "/robots.txt": "User-agent: *\nDisallow: /"})
    walk = {"site": "dressed", "script": DRESSED.format(site.url), "arguments": {"key": "tide-7"}}
    walk |= api.post("navigate/open", json=walk).json()
    assert walk["page"]["notes"] == []
    for tag in ("a", "area"):
        assert take_step(api, walk, tag, "one").ok

    names = ("user-agent", "x-key", "cookie", "authorization")
    ours = ["Ours/1", "tide-7", "currency=EUR", "Basic YW5uOnRpZGUtNw=="]
    sent = [[each.method, *map(each.headers.get, names)] for each in site.log]
    assert sent == [["POST", *ours], ["GET", *ours]]
    assert other.log[0].headers.keys().isdisjoint({"x-key", "authorization"})


def test_a_form_may_not_send_a_secret_where_a_run_may_not(api, serve):
    other = serve({"*": "taken"})
    action = other.url.replace("127.0.0.1", "localhost")
    site = serve({"/": f"<form action={action}><input type=password name=pw><button>Go</button>"})
    steps = '<FORMPARAM NAME="pw" VALUE="$pw"/><INVOKE SERVICE="A" PATH="//button"/>'
    text = script(f'URL="{site.url}/"', steps).replace(
        "<INIT", '<PARAM NAME="pw" SECRET="true"/><INIT'
    )
    walk = {"site": "astray", "script": text, "arguments": {"pw": "tide-7"}}
    walk |= api.post("navigate/open", json=walk).json()
    assert "may not be sent" in refusal(take_step(api, walk, "button", "one"))
    assert other.log == []


def test_a_script_that_starts_from_a_sitemap_opens_at_a_page_that_it_matches(api, serve):
    def sitemap(root, entry, *paths):
        entries = "".join(f"<{entry}><loc>{site.url}{each}</loc></{entry}>" for each in paths)
        return f"<{root}>{entries}</{root}>"

    site = serve({"*": "<h1>Anvil</h1>"})
    site.pages["/index.xml"] = sitemap("sitemapindex", "sitemap", "/pages.xml")
    site.pages["/pages.xml"] = sitemap("urlset", "url", "/about", "/p/anvil")
    text = script(f'SITEMAP="{site.url}/index.xml" MATCH="/p/"')
    opened = api.post("navigate/open", json={"site": "mapped", "script": text}).json()
    assert opened["page"]["url"] == f"{site.url}/p/anvil"


def test_a_list_in_a_box_is_scrolled_there_until_it_has_no_more(api, serve, chromium):
    page = """<!doctype html><div id=box style="height: 200px; overflow: auto"><ul id=list></div>
    <script>let n = 0;
    const more = () => { while (n < 24 && (list.innerHTML += `<li>Tool ${++n}`) && n % 12); };
    box.onscroll = more; more()</script>"""
    walk = start_walk(api, serve({"/": page}).url)
    walk |= again(api, "scroll", walk).json()
    assert """<INVOKE SERVICE="Start" SCROLL="//ul[@id='list']"/>""" in walk["script"]
    assert node_of(api, walk["page"], "li", 23)
    assert refusal(again(api, "scroll", walk)) == "scrolling this page brings nothing more"


def test_a_saved_file_opens_again_by_its_own_name(api):
    page = api.post("pages/file", params={"name": "mine.html"}, data="<h1>Anvil</h1>").json()
    teach_heading(api, page, "Anvil", site="filed")
    opened = api.get("teach/examples", params={"site": "filed", "file": "items.examples.json"})
    assert opened.json()["sheets"][0]["page"]["title"] == "mine.html"
