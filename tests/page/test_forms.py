import pytest

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.forms import (
    ControlState,
    Fill,
    form_action,
    form_owner,
    settle_fills,
    submit,
)
from desdl_scrapy.page.page import Page

URL = "https://shop.example/a/page?old=1"
SIZES = (
    "<option value=s selected>Small<option value=m>Medium<option label=Large>l<option disabled>x"
)
EXTRAS = """<label><input type=checkbox name=x value=w checked> Gift wrap</label>
    <input type=checkbox name=x value=i id=i><label for=i>Insurance</label>
    <input type=checkbox name=x value=c> Card<br>"""
SHIPPING = (
    "<input type=radio name=x value=sea id=sea> By sea <input type=radio name=x value=air checked>"
)


def submitted(markup, *values, name="x", control=None):
    page = Page(markup, URL)
    element = control and page.document.select_one(control)
    fills = [Fill(name, element, value) for value in values]
    return submit(page, page.document.select_one("form"), None, fills)


def query(controls, *values, **target):
    return submitted(f"<form>{controls}</form>", *values, **target).url.partition("?")[2]


@pytest.mark.parametrize(
    ("controls", "values", "sent"),
    [
        ("<input name=x value=old>", ["a\nb"], "x=ab"),
        ("<input name=X>", ["1"], "X=1"),
        ("<input name=x>", ["1", "2"], "x=2"),
        ("<input name=x><input name=x><input name=x value=3>", ["1", "2"], "x=1&x=2&x=3"),
        ("<input name=x disabled><input name=x>", ["1"], "x=1"),
        ("<textarea name=x>old</textarea>", ["a\nb"], "x=a%0D%0Ab"),
        (f"<select name=x>{SIZES}</select>", ["Medium"], "x=m"),
        (f"<select name=x>{SIZES}</select>", ["large"], "x=l"),
        ("<select name=x><option value=2>1<option value=1>2</select>", ["1"], "x=1"),
        (f"<select name=x multiple>{SIZES}</select>", ["l", "m"], "x=m&x=l"),
        (f"<select name=x multiple>{SIZES}</select>", [""], ""),
        (EXTRAS, ["Card", "Insurance"], "x=i&x=c"),
        (EXTRAS, ["Gift wrap"], "x=w"),
        (EXTRAS, [""], ""),
        (
            "<input type=hidden name=x value=0><input type=checkbox name=x value=1>",
            ["1"],
            "x=0&x=1",
        ),
        ("<input type=checkbox name=x>", ["true"], "x=on"),
        ("<input type=checkbox name=x checked>", ["off"], ""),
        (SHIPPING, ["By sea"], "x=sea"),
        (SHIPPING, ["air", "sea"], "x=sea"),
    ],
)
def test_a_fill_by_name(controls, values, sent):
    assert query(controls, *values) == sent


def test_a_fill_by_path_leaves_other_checkboxes_but_not_other_radio_buttons():
    assert query(EXTRAS, "i", control="#i") == "x=w&x=i"
    assert query(SHIPPING, "sea", control="#sea") == "x=sea"


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ("<input name=user><input name=pin>", "there is no control named x; choose from user, pin"),
        ("<input name=x disabled>", "the control x is disabled, so its value would not be sent"),
        ("<input name=x type=date>", "the control x takes a date; write it as 2024-03-05"),
        ("<input name=x type=file>", "the control x takes a file, and a script cannot upload one"),
        (
            f"<select name=x>{SIZES}</select>",
            'the control x has no option "typed"; '
            'choose from "s" (Small), "m" (Medium), "l" (Large)',
        ),
        (SHIPPING, 'the control x has no option "typed"; choose from "sea" (By sea), "air"'),
    ],
)
def test_a_fill_that_cannot_be_sent_says_why(controls, message):
    with pytest.raises(PageError) as raised:
        query(controls, "typed")
    assert str(raised.value) == message


def test_the_last_checked_radio_button_in_the_source_wins_wherever_a_table_moves_it():
    radio = "<input type=radio name=x checked value={}>"
    assert query(f"<table><tr><td>{radio.format(1)}</tr>{radio.format(2)}</table>") == "x=2"


def test_a_telephone_number_reads_left_to_right_in_any_page():
    controls = "<p dir=rtl><input name=a dirname=d><input type=tel name=b dirname=e>"
    assert query(controls) == "a=&d=rtl&b=&e=ltr"


def test_only_a_control_can_be_filled():
    with pytest.raises(PageError, match="a <p> cannot be filled"):
        query("<p>", "typed", control="p")


def test_with_no_form_a_name_is_looked_up_in_the_whole_page():
    page = Page(f"<input name=q><form><select name=size>{SIZES}</select></form>")
    box, select = page.document.select("input, select")
    before = page.document.html
    states = settle_fills(page, None, [Fill("q", None, "lamp"), Fill("size", None, "m")])
    assert states == [ControlState(box, value="lamp"), ControlState(select, selected=(1,))]
    assert page.document.html == before


def test_a_form_that_a_table_emptied_owns_the_controls_up_to_its_end_tag():
    row = '<form><input type="hidden" value="許"><tr><td><input><!-- </form> --><input></tr></form>'
    page = Page(f"<table>{row * 2}<tr><td><input></table>")
    first, second = page.document.select("form")
    owners = [form_owner(page, control) for control in page.document.select("input")]
    assert owners == [first] * 3 + [second] * 3 + [None]


@pytest.mark.parametrize(
    ("action", "address"),
    [("", URL), ("go", "https://shop.example/b/go"), ("javascript:go()", "javascript:go()"),
     ("http://[", None)],
)  # fmt: skip
def test_only_an_empty_action_ignores_the_base(action, address):
    page = Page(f'<base href="/b/"><form action="{action}"></form>', URL)
    assert form_action(page, page.document.select_one("form"), None) == address


@pytest.mark.parametrize(
    ("form", "message"),
    [("<form method=dialog>", "sends nothing"), ("<form action='http://['>", "is no address")],
)
def test_a_form_that_goes_nowhere_is_an_error(form, message):
    with pytest.raises(PageError, match=message):
        submitted(form)


def test_equal_multipart_submissions_are_equal_and_no_value_holds_the_boundary():
    form = "<form method=post enctype=multipart/form-data><textarea name=x></textarea>"
    first = submitted(form, "a")
    assert first == submitted(form, "a")
    assert submitted(form, first.body.decode()).content_type != first.content_type
