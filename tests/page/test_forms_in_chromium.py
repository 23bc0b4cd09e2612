"""Generated forms make the same request here as in Chromium. FORM_PAGES=1000 tries more."""

import os
import re

import pytest

from desdl_scrapy.page.forms import form_owner, is_disabled, is_submit_control, submit
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.urls import without_fragment
from tests.page.form_pages import FormPage
from tests.support import Reply, wait_until

CONTROLS = "button, input, select, textarea"
TREE = """[...document.querySelectorAll("body *")]
    .map(each => `${each.parentNode.localName}>${each.localName}`).join(" ")"""
OWNERS = """selector => [...document.querySelectorAll(selector)]
    .map(control => [...document.querySelectorAll("form")].indexOf(control.form))"""
SUBMIT = """([selector, formIndex, buttonIndex]) => {
    const form = document.querySelectorAll("form")[formIndex];
    form.noValidate = true;
    if (buttonIndex === null) form.submit();
    else document.querySelectorAll(selector)[buttonIndex].click();
}"""


def comparable(method, url, content_type, body):
    boundary = re.compile(r"WebKitFormBoundary\w{16}")
    return (
        method,
        url,
        boundary.sub("", content_type or ""),
        boundary.sub("", body.decode("latin-1")),
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("FORM_PAGES", "25"))))
def test_a_generated_form_is_sent_as_chromium_sends_it(seed, tab, serve):
    made = FormPage(seed)
    content_type = f"text/html; charset={made.charset}"
    site = serve({"*": Reply(made.body, headers={"Content-Type": content_type})})
    page = Page(made.body, f"{site.url}/shop/page?was=here", content_type)
    tab.goto(page.url)
    site.pages["*"] = Reply(status=204)  # which leaves the page in place for its next form
    forms, controls = page.document.select("form"), page.document.select(CONTROLS)
    owners = [form_owner(page, control) for control in controls]

    tree = " ".join(f"{each.parent.tag}>{each.tag}" for each in page.document.select("body *"))
    if tree != tab.evaluate(TREE):
        # A </form> in one form within another closes both in Chromium, and one by the standard.
        assert page.document.select("form form")
        return
    assert [forms.index(each) if each else -1 for each in owners] == tab.evaluate(OWNERS, CONTROLS)

    for form in forms:
        buttons = [
            control
            for control, owner in zip(controls, owners, strict=True)
            if owner == form and is_submit_control(control) and not is_disabled(control)
        ]
        button = made.random.choice([None, *buttons * 2])
        ours = submit(page, form, button, [])
        site.log.clear()
        tab.evaluate(SUBMIT, [CONTROLS, forms.index(form), button and controls.index(button)])
        sent = wait_until(lambda: site.log, seconds=5)[0]

        assert comparable(
            ours.method, without_fragment(ours.url), ours.content_type, ours.body
        ) == comparable(
            sent.method, site.url + sent.target, sent.headers.get("content-type"), sent.body
        )
