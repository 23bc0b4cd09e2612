"""A source of one object, and a page of it beside a page of another."""

from desdl_scrapy.wrapper.bootstrap import bootstrap
from tests.wrapper.teaching import page

STEPS = {
    "Roast the roots:": ["Heat the oven well.", "Toss the parsnips in oil, and roast until brown."],
    "Make the dressing:": ["Stir mustard into the yoghurt, and thin it with some lemon juice."],
    "Serve at once:": ["Pile everything on warm plates.", "Scatter the toasted seeds on top."],
}


def test_a_list_that_is_divided_anew_keeps_all_of_its_words():
    known = [
        f"{title} {line}" if not n else line
        for title, lines in STEPS.items()
        for n, line in enumerate(lines)
    ]
    items = (f"<li><h3>{title}</h3><p>{'<p>'.join(lines)}</li>" for title, lines in STEPS.items())
    shown = page(f'<h1>Parsnip salad</h1><ol class="steps">{"".join(items)}</ol>')
    [found] = bootstrap([{"title": "Parsnip salad", "steps": known}], [shown]).pattern.extract(
        shown
    )
    assert found["steps"] == [" ".join([title, *lines]) for title, lines in STEPS.items()]


def test_a_list_in_one_attribute_is_preferred_to_a_few_of_its_items_that_are_shown():
    topics = ["Rivers", "Flooding", "Weather warnings", "Insurance", "Farming"]
    head = f'<meta name="keywords" content="{",".join(topics)}">'
    shown = page("<h1>Dykes hold at last</h1><ul><li>Rivers<li>Flooding</ul>", head)
    source = [{"title": "Dykes hold at last", "topics": topics}]
    assert bootstrap(source, [shown]).pattern.extract(shown) == source


def test_another_page_by_the_same_author_is_not_taken_for_the_known_one():
    form = '<h1>{title}</h1><a class="by">{author}</a><p class="intro">{intro}</p>'
    known = {"title": "Leek soup", "author": "Ada Lane", "intro": "A thick soup for cold days."}
    other = {"title": "Plum tart", "author": "Ada Lane", "intro": "Sharp and sweet together."}
    pages = [page(form.format(**each)) for each in (known, other)]
    result = bootstrap([known], pages)
    assert [result.pattern.extract(each) for each in pages] == [[known], [other]]
    assert result.grounds["author"] == "the same as the source's in 1 row"
