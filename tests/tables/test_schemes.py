from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desdl_scrapy.errors import InputError
from desdl_scrapy.tables.inference import infer_scheme, variant_of
from desdl_scrapy.tables.notation import format_scheme, parse_scheme
from desdl_scrapy.tables.scheme import Atom, AtomList, Table, is_blank, is_inner_table
from tests.tables.samples import PRODUCT_LIST, PRODUCT_LIST_SCHEME, rows, tables


def inferred(objects, given=None):
    return format_scheme(infer_scheme(objects, given=given and parse_scheme(given)))


def test_both_notations_give_the_same_table():
    book = Table("Book", ((Atom("Title"), AtomList("Tags")),))
    author = Table("Author", ((Atom("Name"), book),))
    assert parse_scheme("Author = (Name: atom, {Book: (Title: atom, {Tags: atom})})") == author
    assert parse_scheme("Author=(Name:atom,\n Book: [(Title: ATOM, Tags: {atom})])") == author


def test_a_name_may_have_spaces_or_be_quoted():
    scheme = parse_scheme('(Unit price: atom, "a, \\"b\\"": atom, 價格: atom)')
    assert scheme == Table("", ((Atom("Unit price"), Atom('a, "b"'), Atom("價格")),))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(A: atom B: atom)", 'has "atom B" at character 5; write atom, {atom} or columns in'),
        ("(A: atom", "ends at character 9; write a comma or ) there"),
        ("(A: atom, A: atom)", "has the column A twice at character 11; rename one"),
        ("T = atom", 'has "atom" at character 5; write columns in round brackets there'),
        ("(A: " * 5000, "is nested deeper than the limit of 32 tables"),
    ],
    ids=range(5),
)
def test_a_faulty_scheme_is_refused_with_its_place(text, message):
    with pytest.raises(InputError) as caught:
        parse_scheme(text)
    assert str(caught.value).startswith(f"the scheme {message}")


@given(st.lists(st.sampled_from([*'(){}[]:;,=" \\a', "atom", "a: atom", '"\\u12"'])).map("".join))
def test_any_text_is_a_scheme_that_prints_back_or_an_error_of_ours(text):
    with suppress(InputError):
        printed = format_scheme(parse_scheme(text))
        assert format_scheme(parse_scheme(printed)) == printed


@given(tables)
def test_an_inferred_scheme_reads_back_from_its_text(objects):
    scheme = infer_scheme(objects, "T")
    assert parse_scheme(format_scheme(scheme)) == scheme


def test_the_papers_product_list_has_three_variants():
    assert format_scheme(infer_scheme(PRODUCT_LIST, "ProductList")) == PRODUCT_LIST_SCHEME


def test_a_row_that_lacks_a_column_is_no_new_variant_and_blanks_keep_the_order():
    objects = [{"a": 1, "b": None, "c": 1, "e": [], "_page": "x"}, {"a": 1, "b": 1, "c": 1}]
    assert inferred(objects) == "(a: atom, b: atom, c: atom)"


def test_sharing_exactly_half_is_not_enough():
    assert (
        inferred([{"a": 1, "b": 1}, {"a": 1, "c": 1}]) == "[(a: atom, b: atom); (a: atom, c: atom)]"
    )


def test_a_later_row_can_make_two_variants_one():
    assert inferred([{"a": 1}, {"b": 1}, {"a": 1, "b": 1}]) == "(a: atom, b: atom)"


def test_a_column_may_hold_another_structure_in_each_row():
    assert inferred([{"a": 1}, {"a": [1]}, {"a": [{"b": 1}]}]) == "(a: [atom; {atom}; (b: atom)])"


def test_a_given_scheme_outranks_the_rule_and_is_only_extended():
    given = "T = [(a: atom, b: atom, c: atom); (a: atom, b: atom, d: atom)]"
    assert inferred([{"e": 1, "a": 1, "b": 1, "d": 1}, {"z": 1}], given) == (
        "T = [(a: atom, b: atom, c: atom); (a: atom, b: atom, d: atom, e: atom); (z: atom)]"
    )


def test_a_row_belongs_to_the_smallest_variant_that_holds_it_or_else_the_nearest():
    table = parse_scheme("[(a: atom, b: atom, c: atom); (a: atom, b: atom); (x: atom, y: atom)]")
    found = [variant_of(table, row) for row in ({"a": 1}, {"c": 1}, {"x": 1, "y": 1, "z": 1})]
    assert found == [1, 0, 2]


def test_variants_that_differ_only_inside_are_told_apart():
    table = parse_scheme("[(t: (a: atom)); (t: (b: atom))]")
    assert variant_of(table, {"t": [{"b": 1}]}) == 1


def test_keys_that_are_data_make_no_endless_scheme():
    assert len(infer_scheme({f"k{n}": 1} for n in range(300)).variants) == 100
    with pytest.raises(InputError, match="limit of 10,000 columns; if keys like 'k10000' are data"):
        infer_scheme([{f"k{n}": 1 for n in range(10_001)}])


def assert_has_room(table, row):
    columns = {(c.name, type(c)): c for c in table.variants[variant_of(table, row)]}
    for name, cell in row.items():
        if is_inner_table(cell):
            for inner in cell:
                assert_has_room(columns[name, Table], inner)
        elif not is_blank(cell):
            assert (name, AtomList if isinstance(cell, list) else Atom) in columns


@given(st.lists(rows(names=st.sampled_from("abcde"), atoms=st.just(1)), max_size=8))
def test_every_row_fits_its_variant_also_when_the_scheme_grows_in_two_steps(objects):
    scheme = infer_scheme(objects[3:], given=infer_scheme(objects[:3]))
    for each in objects:
        assert_has_room(scheme, each)
