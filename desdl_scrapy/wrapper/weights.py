"""Every tuned weight of the learner, in one table.

A rule's cost is the sum of the weights that apply to it, and the cheapest rule is chosen.
`benchmarks/fit_weights.py` fits the numbers and writes them here. They matter only while a pattern
is learned, so changing one never changes what a stored pattern extracts.
"""

from dataclasses import dataclass


@dataclass(slots=True)
class Weights:
    """Read each weight where it is used, since the fitting script changes them in place."""

    # What a rule pays for each test of the markup
    meaningful_class: float = 0.8  # a class that says what the element is
    styling_class: float = 1.7  # a class of layout or looks
    generated_class: float = 2.4  # a class that a build tool made up
    state_class: float = 3.2  # a class such as "active" or "odd"
    class_prefix: float = 1.1  # the stable start of a generated class
    meaningful_id: float = 0.75  # an id that says what the element is
    other_id: float = 1.7  # any other id
    id_prefix: float = 0.95  # an id up to its first number
    id_suffix: float = 0.85  # an id from its last number on
    naming_attribute: float = 0.7  # itemprop, name, data-testid and their like
    other_attribute: float = 1.75  # the value of any other attribute
    has_data_attribute: float = 1.35  # that a data attribute is there
    has_attribute: float = 1.9  # that another attribute is there
    has_link: float = 1.5  # that there is an address
    link_segment: float = 1.25  # a whole segment of an address
    link_word: float = 1.6  # a word inside a segment
    named_like_column: float = 0.35  # taken off where the page uses the column's name
    near_level: float = 0.12  # for each of the first three levels up
    far_level: float = 0.04  # for each level above those
    any_depth: float = 0.05  # taken off for an ancestor at any depth, and added if it is the parent
    ancestor_tag: float = 0.7  # the tag of an ancestor at an exact level
    own_tag: float = 0.1  # the tag of the element itself
    enclosing_tag: float = 0.65  # the tag of any ancestor
    cell_number: float = 1.25  # the column of its table
    cell_of_type: float = 1.5  # which cell of its table row it is, not counting spans
    first_of_type: float = 1.7  # that it comes first
    nth_of_type: float = 2.4  # any other place from the start
    last_of_type: float = 2.0  # that it comes last
    nth_last_of_type: float = 2.7  # any other place from the end
    not_first: float = 1.8  # that it is not the first
    not_last: float = 2.3  # that it is not the last
    previous_tag: float = 1.5  # the tag of the element before
    previous_trait: float = 0.65  # added to a trait of the element before
    no_class: float = 1.6  # that it has no class
    no_children: float = 2.6  # that it holds no element
    own_text: float = 1.1  # that it has text outside its children, or that it has none
    fixed_opening: float = 1.3  # that it does not start as the site's notices do
    child_tag: float = 1.7  # the tag of a child
    child_trait: float = 0.6  # added to a trait of a child
    excluded_tag: float = 1.0  # a tag that only wrong places are inside
    exclusion: float = 0.8  # added to a trait that only wrong places have
    exclusion_level: float = 0.1  # for each level up of such a trait
    opening_part: float = 0.5  # the text that an element opens with
    nth_part: float = 1.7  # another text node or line, from the start
    last_part: float = 1.1  # the last text node or line
    nth_last_part: float = 1.9  # another, from the end
    singles_out: float = 1.5  # added, for a list, to a test that fits one item

    # What a rule pays for a label
    label_after: float = 0.55  # the words just before the value
    label_beside: float = 0.65  # the first words of a block around it
    label_header: float = 0.7  # the heading of its table column
    label_reads: float = 0.7  # a word of the link that holds it
    label_below: float = 0.9  # the cell just above it
    label_under: float = 1.0  # the nearest heading before it
    label_before: float = 1.7  # the words just after it
    label_distance: float = 0.2  # for each block between them, past two
    label_length: float = 0.1  # for each word, past three
    label_plain: float = 0.4  # a label that is not set as one
    label_outside_row: float = 2.0  # a label outside the row
    label_link: float = 0.4  # a label that is a link
    heading_distance: float = 0.6  # for each block around a heading, past one
    label_seen_once: float = 0.8  # plain words that label one place only
    label_of_list: float = 0.5  # a label for a list, which a menu may have too
    label_unrelated: float = 0.3  # on a whole page, a label unlike the column's name

    # What a rule pays for a test of the text
    starts_with_digit: float = 1.6
    starts_with_sign: float = 1.4  # such as a currency sign
    has_digit: float = 1.5
    has_shape: float = 1.9  # the whole text has the example's shape
    has_unit: float = 1.8  # a number with the example's unit
    has_no_digit: float = 2.2
    has_letter: float = 1.7
    is_no_label: float = 1.9  # it does not end in a colon

    # What a rule pays for where and how it reads
    read_own_text: float = 0.3  # a text node
    read_text_without: float = 0.55  # a text less some children
    read_line: float = 0.4  # a line
    read_schema: float = 0.9  # JSON-LD
    read_state: float = 1.3  # the JSON that a page's scripts work with
    unshown_amount: float = 0.6  # added to those for an amount, since they lag behind a sale
    other_subject: float = 0.4  # added for an item that is not what the page is about
    read_link: float = 0.1  # an address, and as much again to make it absolute
    read_attribute: float = 0.7  # any other attribute
    attribute_named: float = 0.3  # taken off where it has the column's name
    read_drawing: float = 2.5  # added for an attribute such as a width
    unnamed_place: float = 1.2  # one short example, in a place that is not called as the column is
    unnamed_price: float = 0.6  # the same, where it is an amount with a currency sign
    former_price: float = 1.5  # a place that is called an old or a regular price
    seed_support: float = 1.5  # taken off a kind of place for each example that is in one
    in_menu: float = 0.8  # an item of a menu
    in_contents: float = 1.5  # a link within the page, as a table of contents has
    read_title: float = 1.0  # the title of the window, which is written for search engines
    cut_of_attribute: float = 0.6  # a part of something that is not shown
    needless_cut: float = 1.6  # a part, where the value is also shown whole
    item_not_link: float = 0.3  # a list item that is not a link
    item_around_item: float = 0.7  # an element around the item itself
    around_named: float = 0.3  # an element around a named one with the same text
    other_nesting: float = 0.1  # any other element than the link, or the outermost, with that text
    cut_misses_example: float = 2.0  # for each example that a cut does not give

    # What a rule pays for cutting a value out of a text
    split: float = 0.3  # parting a whole text into a list
    cut: float = 0.6  # any cut
    open_start: float = 0.35  # a shape with nothing fixed before it
    open_end: float = 0.1  # a shape with nothing fixed after it
    varying_edge: float = 0.5  # fixed text that has a number or a currency in it
    optional_prefix: float = 0.5  # a start that may be absent
    fixed_text: float = 0.1  # all the text on one side, if it is an ending or has words
    varying_marks: float = 0.1  # an ending with no words that has a number or a currency in it
    untrimmed_label: float = 0.5  # no cut, though other rows have the label in the same text
    colon_label: float = 0.15  # words and a colon before the value
    edge_words: float = 0.3  # other words beside the value
    short_edge: float = 0.4  # added where they are under three letters
    short_ending: float = 0.3  # the same, after the value
    per_edge_word: float = 0.05  # for each of those words past one
    unspaced_edge: float = 0.35  # two characters of a script that has no spaces
    other_field: float = 0.4  # added where a comma or a bar parts them from it
    closed_shape: float = 0.15  # a shape that must also end the text
    odd_cuts: float = 2.0  # times how unlike the examples it cuts the unlabelled texts
    delimiter: float = 0.4  # the only such mark in the text
    nth_delimiter: float = 0.5  # a counted mark
    per_delimiter: float = 0.1  # for each that is counted
    per_last_delimiter: float = 0.05  # the same, from the end
    per_mark: float = 0.02  # for each character of a mark past one, which breaks a tie
    last_delimiter: float = 0.45  # the last such mark
    delimiter_by_prose: float = 0.3  # the mark that is furthest from free text
    suffix_word: float = 0.12  # for each word of a fixed ending
    optional_suffix: float = 0.15  # an ending that may be absent
    optional_suffix_word: float = 0.2  # for each word of an ending that may be absent
    closing_bracket: float = 0.2  # a mark that closes a bracket or a quotation
    opening_bracket: float = 0.1  # added where the only such mark is one
    delimiter_or_end: float = 0.35  # a mark, or else the end of the text
    space_delimiter: float = 0.7  # added where the mark is a space
    figure_shape: float = 0.3  # a shape with numbers in it
    word_shape: float = 1.2  # a shape of words alone
    counted_digits: float = 0.15  # just as many digits as the examples have
    one_token: float = 0.6  # a run without spaces

    # What a rule loses by what it finds
    missed_example: float = 2.5  # missing any example
    missed_share: float = 5.0  # times the share that is missed
    missed_rows: float = 4.0  # times the share of unlabelled rows left empty
    missed_likely: float = 1.5  # missing any likely value
    missed_item: float = 1.0  # missing any likely item of a list
    missed_items: float = 3.0  # times the share of those
    wrong_hits: float = 1.5  # for each doubling of the places that the examples show to be wrong
    unlikely_hit: float = 2.3  # taking any unlikely place
    unlikely_hits: float = 0.6  # for each doubling of those
    late_hit: float = 2.2  # a wrong place after the right one
    late_hits: float = 0.5  # for each doubling of those
    doubtful_hit: float = 0.8  # a value that looks cut short or misplaced
    doubtful_hits: float = 0.4  # for each doubling of those
    crowded_row: float = 2.5  # a second hit in a row
    odd_hit: float = 1.0  # a value of another shape, found by position
    nameless_in_row: float = 1.2  # having no telling test, inside a row
    nameless: float = 2.0  # having no telling test, on a whole page

    # The votes of a witness, beside the one vote of a column's own rules
    text_votes: float = 0.6  # another place of the page itself
    schema_votes: float = 0.7  # JSON-LD or microdata
    meta_votes: float = 0.3  # a meta tag or the title
    state_votes: float = 0.4  # the JSON that a page's scripts work with

    # Which occurrence of an example value was meant
    partial_occurrence: float = 2.5  # a part of a text
    partial_cover: float = 1.5  # taken off, times how much of the text it is
    partial_unseen: float = 1.5  # times that, for a part of something that is not shown
    link_occurrence: float = 0.3  # an address
    unseen_occurrence: float = 1.5  # something else that is not shown
    respelt_occurrence: float = 2.0  # a list item with other capitals or punctuation
    unusual_setting: float = 3.0  # markup that the column's other values lack
    reused_occurrence: float = 6.0  # one that another value has taken
    out_of_order: float = 3.0  # a list item out of its order
    row_gap: float = 0.5  # for each doubling of its distance from the row
    row_length: float = 0.5  # for each doubling of the row's nodes
    apart_in_tree: float = 0.8  # for each doubling of the element around it and its nearest part
    before_row: float = 0.3  # before all the rest of the row
    out_of_turn: float = 1.5  # on the other side than in the first row
    beyond_next_row: float = 3.0  # past the start of another row

    # Bootstrapping: shares by which the evidence for a place is raised or lowered
    contradicted: float = 0.2  # rows that have another value there
    location_named: float = 0.2  # the page calls it what the source does
    location_in_menu: float = 0.3  # it is an item of a menu
    location_struck: float = 0.2  # it is crossed out
    location_unshown_amount: float = 0.25  # it is an amount in structured data
    respelt: float = 0.75  # what is left for another spelling on the same site
    unshown: float = 0.15  # a title or an option, on the same site
    unshown_elsewhere: float = 0.7  # what is left for anything not shown, on another site
    shape_varies: float = 0.15  # found by shape: it differs between rows
    shape_named: float = 0.6  # it has the column's name
    shape_headline: float = 0.4  # it is what the page is about
    shape_struck: float = 0.4  # it is crossed out
    shape_in_sentence: float = 0.3  # it stands in a longer text
    shape_before_row: float = 0.2  # it comes before the row
    shape_near: float = 0.5  # its amounts are the old ones
    shape_drift: float = 0.8  # taken off that, times how far they have moved
    shape_other_scale: float = 0.6  # its amounts are of another size altogether
    shape_other_label: float = 0.4  # it has other words, and amounts that bear no relation


WEIGHTS = Weights()
