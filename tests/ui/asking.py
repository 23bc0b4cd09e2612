"""Requests to the routes, as the screens make them."""


def refusal(response):
    assert response.status_code == 400, response.text
    return response.json()["cause"]


def script(init, body=""):
    return f'<DESDL><INIT SERVICE="A" {init}/><SERVICE NAME="A">{body}</SERVICE></DESDL>'


def node_of(api, page, tag, nth=0):
    nodes = api.get(f"pages/{page['id']}").json()["nodes"]
    return [node[4] for node in nodes if node[2:] and node[1] == tag][nth]


def start_walk(api, url):
    page = api.post("pages", json={"url": url}).json()
    begun = api.post("navigate/begin", json={"site": "walk", "page": page["id"]}).json()
    return begun | {"page": page}


def take_step(api, walk, tag, action, **more):
    node = node_of(api, walk["page"], tag)
    step = walk | {"page": walk["page"]["id"], "node": node, "action": action}
    return api.post("navigate/step", json=step | more)


def teach_heading(api, page, text, **saving):
    row = {"cells": {"Name": {"text": text, "node": node_of(api, page, "h1")}}}
    scheme = {"name": "", "kind": "table", "variants": [[{"name": "Name", "kind": "atom"}]]}
    lesson = {"scheme": scheme, "sheets": [{"page": page["id"], "rows": [row]}]}
    return api.post("teach/save", json={"lesson": lesson, "name": "items", **saving}).json()
