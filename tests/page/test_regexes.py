from desdl_scrapy.page.regexes import compile_regex


def test_counted_repeats_side_by_side_are_not_multiplied():
    assert compile_regex(r"\d{100}-\d{100}-\d{100}").fullmatch("-".join(["7" * 100] * 3))
