"""What each trait of an amount says for its being the price.

`benchmarks/suggest.py --fit` fits the numbers.
"""

PRICE_WEIGHTS = {
    "offered": 1.26,  # structured data has it as an offer's price
    "first_offered": 1.13,  # and as the first offer's
    "tagged": 1.01,  # a meta tag has it as the price
    "scripted": 1.58,  # a script calls it a price
    "unshown": -1.20,  # this place is such markup
    "repeated": 0.78,  # for each doubling of the places that show it
    "named": 1.08,  # the markup around it says "price"
    "present": 0.78,  # its markup says "now" or "sale"
    "former": -1.03,  # it is called a former price
    "former_elsewhere": -0.95,  # the same amount is crossed out or called so, in another place
    "beside_former": 0.55,  # it stands by a higher, former price
    "above_neighbour": -1.89,  # it stands by a lower amount
    "other": -1.41,  # it is called a saving, a fee or an instalment
    "first": 2.22,  # it is the first plain amount after the headline
    "listed": -2.04,  # several amounts are in the same markup
    "in_sentence": -1.28,
    "in_link": -1.25,
    "in_frame": -0.80,
    "related": -1.67,
    "hidden": -1.02,
    "above_headline": -0.93,
    "from_headline": -2.17,  # times the distance, from 0 to 1
    "from_button": -0.51,
}
