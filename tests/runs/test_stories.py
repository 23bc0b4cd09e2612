"""What `desdl why` tells of an object."""

SERVICE = """<SERVICE NAME="List"><VAR NAME="Sku" PATH="//b"/><VAR NAME="Name" PATH="//h1"/>
  <VAR NAME="Price" PATH="//i"/></SERVICE>"""


def test_a_story_reaches_back_past_a_change_of_key(harvester):
    for key, price in ("Name", 1), ("Name", 2), ("Name", 3), ("Sku", 3):
        harvester.use(SERVICE, lambda _, p=price: f"<h1>Jug</h1><b>J1</b><i>{p}</i>", key=key).run()
    assert harvester.story("J1") == [("added", 1, None), ("changed", 2, None), ("changed", 3, None)]
