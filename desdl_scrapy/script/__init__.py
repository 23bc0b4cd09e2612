"""DESDL: text, to syntax tree, to the records and invocations of one page."""
