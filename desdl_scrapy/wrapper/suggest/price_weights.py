"""What each trait of an amount says for its being the price.

`benchmarks/suggest.py --fit` fits the numbers.
"""

PRICE_WEIGHTS = {
    "offered": 1.26,  # structured data has it as an offer's price
    "first_offered": 1.07,  # and as the first offer's
    "tagged": 1.00,  # a meta tag has it as the price
    "scripted": 1.66,  # a script calls it a price
    "unshown": -1.18,  # this place is such markup
    "repeated": 0.65,  # for each doubling of the places that show it
    "named": 1.03,  # the markup around it says "price"
    "present": 0.69,  # its markup says "now" or "sale"
    "former": -0.66,  # it is called a former price
    "former_elsewhere": -0.91,  # the same amount is crossed out or called so, in another place
    "beside_former": 0.88,  # it stands by a higher, former price
    "above_neighbour": -1.37,  # it stands by a lower amount
    "other": -1.33,  # it is called a saving, a fee or an instalment
    "net": -1.00,  # it is said to be without tax
    "first": 2.66,  # it is the first plain amount after the headline
    "listed": -1.64,  # several amounts are in the same markup
    "in_sentence": -1.33,
    "in_link": -1.25,
    "in_frame": -0.53,
    "related": -1.63,
    "hidden": -1.02,
    "above_headline": -0.98,
    "from_headline": -2.60,  # times the distance, from 0 to 1
    "from_button": -0.30,
}
