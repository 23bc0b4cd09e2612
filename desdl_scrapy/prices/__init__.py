"""Prices across shops: matching the offers of one product, and comparing them."""
