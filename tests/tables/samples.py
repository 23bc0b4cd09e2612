"""Nested tables for tests: the paper's, and random ones."""

from hypothesis import strategies as st

PRODUCT_LIST_SCHEME = (
    "ProductList = (Store: atom, Info: [(Title: atom, Artist: atom, AudioType: atom); "
    "(Title: atom, Authors: {atom}, BookType: atom); (Item: atom, Bid: atom, Time: atom)])"
)
PRODUCT_LIST = [
    {
        "Store": "Music",
        "Info": [{"Title": "Flaming Pie", "Artist": "McCartney", "AudioType": "CD"}],
    },
    {
        "Store": "Books",
        "Info": [
            {"Title": "The Firm", "Authors": ["John Grisham"], "BookType": "Hardcover"},
            {"Title": "Blackbird", "Authors": ["McCartney", "Mitchell"], "BookType": "Hardcover"},
            {"Title": "The Client", "Authors": ["A. Reader", "GRISHAM, J."], "BookType": "Audio"},
            {"Title": "The Firm", "Authors": ["John Grisham"], "BookType": "Paperback"},
        ],
    },
    {
        "Store": "Auctions",
        "Info": [
            {"Item": "Signed Grisham", "Bid": "$ 26.99", "Time": "2 days"},
            {"Item": "Lantern", "Bid": "$ 1,140.00", "Time": "1 day"},
        ],
    },
]

odd_text = st.text(st.characters(exclude_categories=()), max_size=8) | st.sampled_from(
    ["", " ", " a\r\nb\r", "<a>&amp;]]>", "\x00\x1b", "null", "12", '"q"', "'=1", "書", "\ufffe"]
).map(str)
# Two halves of a surrogate pair side by side are, in JSON, the whole character.
odd_text = odd_text.map(
    lambda t: t.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
)
atoms = odd_text | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.booleans()
names = st.sampled_from(["a", "b", "c", "d", "A", "atom", "Unit price", "x.y"]) | odd_text.filter(
    lambda name: not name.startswith("_")
)


def rows(depth=3, names=names, atoms=atoms):
    cells = atoms | st.none() | st.lists(atoms, max_size=3)
    if depth > 1:
        cells |= st.lists(rows(depth - 1, names, atoms), max_size=3)
    return st.dictionaries(names, cells, max_size=4)


tables = st.lists(rows(), max_size=4).map(lambda objects: objects + objects[:1])
