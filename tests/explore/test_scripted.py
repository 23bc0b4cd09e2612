"""Shops whose pages are built by script."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.explore.shops import Shop, offers
from tests.support import Reply

SHOP = Shop()
GOODS = SHOP.goods[:22]
ROWS = [{"sku": each.sku, "name": each.name, "price": each.price} for each in GOODS]
SIZE = 8
BUTTON = "<button id=more>Show more</button><script>more.onclick = load</script>"
SCROLL = """<script>
onscroll = () => innerHeight + scrollY > document.body.offsetHeight - 50 && load()
</script><style>li { height: 150px }</style>"""

pytestmark = pytest.mark.usefixtures("chromium")


def app(fetch, rows="got.rows", *, turn=BUTTON, ends="loads == 3", first="load()", above=""):
    """`fetch` is the call's arguments. They and `rows` may use `loads`, and the answer, `got`."""
    return f"""<!doctype html><title>Acme</title>{above}<ul id=list></ul><script>
let loads = 0, got = null, isBusy = false;
const post = (body, headers) => ({{method: "POST", body: JSON.stringify(body), headers}});
async function load() {{
  if (isBusy || got && {ends}) return;
  isBusy = true; got = await (await fetch({fetch})).json(); isBusy = false; loads += 1;
  for (const each of {rows}) list.insertAdjacentHTML(
    "beforeend", `<li><b>${{each.name}}</b> <i>$${{each.price.toFixed(2)}}</i>`);
  if (window.more) more.hidden = {ends};
}}
{first}</script>{turn}"""


def as_json(value, **headers):
    return Reply(json.dumps(value), headers={"Content-Type": "application/json", **headers})


def query(request):
    return dict(parse_qsl(urlsplit(request.target).query))


def from_row(start, rows=ROWS):
    return rows[int(start) :][:SIZE]


def by_offset(request):
    return as_json({"total": len(ROWS), "rows": from_row(query(request).get("offset", 0))})


def by_page(request):
    page = int(query(request)["page"])
    return (
        as_json({"rows": from_row(page * SIZE - SIZE), "pageCount": 3})
        if page < 4
        else Reply(status=400)
    )


def by_header(request):
    start = int(query(request).get("c", 0))
    link = {"Link": f'</api?c={start + SIZE}>; rel="next"'} if start + SIZE < len(ROWS) else {}
    return as_json(from_row(start), **link)


def by_graphql(request):
    start = int((json.loads(request.body)["variables"].get("after") or "c0")[1:])
    info = {"endCursor": f"c{start + SIZE}", "hasNextPage": start + SIZE < len(ROWS)}
    return as_json({"data": {"edges": [{"node": e} for e in from_row(start)], "pageInfo": info}})


def by_form_in_cents(request):
    def in_cents(number, row):
        cents = round(row["price"] * 100)
        return (
            {"name": row["name"], "usual": cents + 500, "now": cents}
            if number % 7 == 3
            else {"name": row["name"], "usual": cents, "now": None}
        )

    start = dict(parse_qsl(request.body.decode()))["start"]
    return as_json({"rows": from_row(start, [in_cents(*each) for each in enumerate(ROWS)])})


def with_key(request):
    is_known = request.headers.get("x-api-key") == "public-7"
    return by_offset(request) if is_known else Reply(status=401)


@pytest.mark.parametrize(
    ("page", "api", "written"),
    [
        (app("`/api?offset=${loads * 8}`"), by_offset, 'RANGE="8..$Last" STEP="8"'),
        (app("`/api?page=${loads + 1}`", turn=SCROLL), by_page, 'RANGE="2..$Last"'),
        (app("loads ? `/api?c=${loads * 8}` : '/api'", "got"), by_header, 'HEADER="Link"'),
        (
            app(
                "'/api', post({query: 'query($after: ID) { … }', "
                "variables: got ? {after: got.data.pageInfo.endCursor} : {}})",
                "got.data.edges.map(each => each.node)",
            ),
            by_graphql,
            '"variables": {"after": ${Next}}',
        ),
        (
            app(
                "'/api', {method: 'POST', body: new URLSearchParams({start: loads * 8})}",
                "got.rows.map(each => ({...each, price: (each.now ?? each.usual) / 100}))",
            ),
            by_form_in_cents,
            'JSON="now || usual"',
        ),
        (
            app("`/api?offset=${loads * 8}`, {headers: {'X-Api-Key': 'public-7'}}"),
            with_key,
            '<HEADER NAME="x-api-key" VALUE="public-7"/>',
        ),
    ],
    ids=["offset", "scroll", "link header", "graphql", "form in cents", "key"],
)
def test_the_json_behind_a_page_is_called_with_no_browser(serve, harvest, page, api, written):
    _, script, records = harvest(serve({"/": page, "/api": api}).url)
    assert offers(records) == offers(GOODS)
    assert written in script
    assert "BROWSER" not in script


def test_a_token_and_a_cookie_are_taken_from_the_page_at_each_run(serve, harvest):
    def page(request):
        token = f"t{request.time}"
        fetch = "`/api?offset=${loads * 8}`, {headers: {'X-Token': own.content}}"
        body = app(fetch, above=f'<meta id="own" name="token" content="{token}">')
        return Reply(body, headers={"Set-Cookie": f"token={token}"})

    def api(request):
        is_ours = request.headers.get("cookie") == f"token={request.headers.get('x-token')}"
        return by_offset(request) if is_ours else Reply(status=403)

    _, script, records = harvest(serve({"/": page, "/api": api}).url)
    assert offers(records) == offers(GOODS)
    assert "BROWSER" not in script


def test_the_json_behind_load_more_gives_the_rows_that_came_with_the_page_too(serve, harvest):
    rows = "".join(f"<li><b>{each.name}</b> <i>${each.price:.2f}</i>" for each in GOODS[:SIZE])
    page = app("`/api?page=${loads + 1}`", first="loads = 1").replace("</ul>", f"{rows}</ul>")
    _, script, records = harvest(serve({"/": page, "/api": by_page}).url)
    assert offers(records) == offers(GOODS)
    assert "BROWSER" not in script


def test_each_category_is_asked_for_by_a_part_of_its_address(serve, harvest):
    shelves = {"kitchen": ROWS[:12], "garden": ROWS[12:15], "office": ROWS[15:]}
    menu = "<nav>" + "".join(f'<a href="/c/{each}">{each}</a> ' for each in shelves) + "</nav>"

    def api(request):
        asked = query(request)
        rows = shelves[asked["shelf"]]
        return as_json(
            {
                "rows": from_row(asked["skip"], rows),
                "isLast": len(rows) <= int(asked["skip"]) + SIZE,
            }
        )

    fetch = "`/api?shelf=${location.pathname.slice(3)}&skip=${loads * 8}`"
    pages = {f"/c/{each}": app(fetch, ends="got.isLast", above=menu) for each in shelves}
    _, script, records = harvest(serve(pages | {"/": f"{menu}<h1>Acme</h1>", "/api": api}).url)
    assert offers(records) == offers(GOODS)
    assert "BROWSER" not in script


def test_like_names_the_columns_of_json(serve, harvest):
    table = [{"Article": each.name, "Price": each.price + 1, "Colour": "teal"} for each in GOODS]
    server = serve({"/": app("`/api?offset=${loads * 8}`"), "/api": by_offset})
    site, _, records = harvest(server.url, like=table)
    assert sorted((each["Article"], each["Price"]) for each in records) == offers(GOODS)
    assert "Colour was not found on this site" in site.doubts


@pytest.mark.parametrize(
    ("turn", "written"), [(BUTTON, "//button"), (SCROLL, "SCROLL=")], ids=["click", "scroll"]
)
def test_a_page_whose_json_has_other_values_is_read_in_the_browser(serve, harvest, turn, written):
    def api(request):
        rows = from_row(query(request)["at"])
        return as_json(
            {"rows": [{"name": each["name"], "net": each["price"] / 2} for each in rows]}
        )

    rows = "got.rows.map(each => ({...each, price: each.net * 2}))"
    site, script, records = harvest(
        serve({"/": app("`/api?at=${loads * 8}`", rows, turn=turn), "/api": api}).url
    )
    assert offers(records) == offers(GOODS)
    assert site.route.renders
    assert written in script


def test_numbered_buttons_are_clicked_in_turn(serve, harvest):
    page = f"""<!doctype html><main id=view></main><script>const rows = {json.dumps(ROWS)};
function show(page) {{
  view.innerHTML = rows.slice(page * 8 - 8, page * 8).map(
    each => `<div class=card><h3>${{each.name}}</h3><span>€${{each.price.toFixed(2)}}</span></div>`
  ).join("") + "<p class=pages>" + [1, 2, 3].map(
    n => `<button class="${{n == page ? "current" : ""}}" onclick="show(${{n}})">${{n}}</button>`
  ).join("");
}}
show(1)</script>"""
    assert offers(harvest(serve({"/": page}).url)[2]) == offers(GOODS)


def test_only_the_pages_that_need_a_browser_get_one(serve, harvest):
    def shell(page):
        head, _, body = page.partition("<main>")
        return f"{head}<main id=app></main><script>app.innerHTML = {json.dumps(body)}</script>"

    shop = Shop(plan="doorway")
    pages = {
        url: shell(page) if url.startswith("/c/") else page for url, page in shop.pages().items()
    }
    _, script, records = harvest(serve(pages).url)
    assert offers(records) == offers(shop.goods)
    assert script.count("BROWSER") == 1
