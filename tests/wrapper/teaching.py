"""Short ways to teach the learner in a test."""

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.examples import Example, Examples
from desdl_scrapy.wrapper.learn import learn
from desdl_scrapy.wrapper.pattern import Pattern


def page(main, head="", url=""):
    """The content inside a site's frame, whose menu and footer are there to be mistaken for it."""
    return Page(
        f"""<!DOCTYPE html><html><head>{head}</head><body>
        <div id="top"><ul><li><a href="/">Home</a></li><li><a href="/help">Help</a></li></ul></div>
        <div id="main">{main}</div>
        <div id="foot"><p>Open 9 to 5.</p></div></body></html>""",
        url,
    )


def learned(*examples, samples=(), **declared):
    """The pattern as it comes back from its file. It must reproduce the examples."""
    result = learn(Examples(examples, **declared), samples)
    print(result.report())  # pytest shows it when the test fails
    assert not result.faults
    return Pattern.from_json(result.pattern.to_json(), "learned")


def from_listing(main, *objects):
    """A pattern from some of the objects of one page."""
    return learned(Example(page(main), objects))


def from_details(*lessons):
    """A pattern from pairs of a page's content and its one object."""
    return learned(*(Example(page(main), [obj], complete=True) for main, obj in lessons))


def rows(columns, *values):
    """Objects from a line of column names and a tuple for each. None is an absent column."""
    return [
        {name: cell for name, cell in zip(columns.split(), row, strict=True) if cell is not None}
        for row in values
    ]


def each(template, objects):
    """The template, filled in once for each object."""
    return "".join(
        template(**obj) if callable(template) else template.format(**obj) for obj in objects
    )
