"""What each trait of an amount says for its being the price."""

PRICE_WEIGHTS = {
    "offered": 2.5,  # structured data has it as an offer's price
    "first_offered": 0.5,  # and as the first offer's
    "tagged": 1.5,  # a meta tag has it as the price
    "unshown": -1.0,  # this place is such markup
    "repeated": 0.3,  # for each doubling of the places that show it
    "named": 1.5,  # the markup around it says "price"
    "present": 0.7,  # its markup says "now" or "sale"
    "former": -3.0,  # it is crossed out, or called a former price
    "former_elsewhere": -2.5,  # the same amount is, in any place
    "beside_former": 1.5,  # it stands by a higher, former price
    "above_neighbour": -0.7,  # it stands by a lower amount
    "other": -2.0,  # it is called a saving, a fee or an instalment
    "first": 1.5,  # it is the first plain amount after the headline
    "listed": -1.0,  # several amounts are in the same markup
    "in_sentence": -1.5,
    "in_link": -1.5,
    "in_frame": -1.5,
    "related": -2.5,
    "hidden": -1.0,
    "above_headline": -0.7,
    "from_headline": -2.0,  # times the distance, from 0 to 1
    "from_button": -1.0,
}
