"""The grammar as an XML Schema, by which an editor completes and checks a script."""

from lxml import etree
from lxml.builder import ElementMaker

from desdl_scrapy.script.grammar import GRAMMAR, AttributeRule, ElementRule

SCHEMA_FILE = "desdl.xsd"

_NAMESPACE = "http://www.w3.org/2001/XMLSchema"
_xs = ElementMaker(namespace=_NAMESPACE, nsmap={"xs": _NAMESPACE})


def xml_schema() -> bytes:
    """It knows names in upper case only, and leaves the rules between attributes to the checker."""
    types = (_element_type(key, rule) for key, rule in GRAMMAR.items())
    schema = _xs.schema(_xs.element(name="DESDL", type="DESDL"), *types)
    return etree.tostring(schema, pretty_print=True, xml_declaration=True, encoding="UTF-8")


def _element_type(key: str, rule: ElementRule) -> etree._Element:
    children = [_xs.element(name=GRAMMAR[each].tag, type=each) for each in rule.children]
    content = _xs.choice(*children, minOccurs="0", maxOccurs="unbounded")
    # White space may stand even in an element that holds nothing, which only `mixed` allows.
    mixed = "false" if children else "true"
    parts = [_note(rule.meaning), *([content] if children else [])]
    made: etree._Element = _xs.complexType(
        *parts, *map(_attribute, rule.attributes), name=key, mixed=mixed
    )
    return made


def _attribute(rule: AttributeRule) -> etree._Element:
    use = "required" if rule.is_required else "optional"
    attribute: etree._Element = _xs.attribute(_note(rule.meaning), name=rule.name, use=use)
    if rule.choices:  # an editor offers the listed ones, and the pattern accepts any case
        listed = [_xs.enumeration(value=each) for each in rule.choices]
        caseless = ("".join(f"[{c}{c.upper()}]" for c in each) for each in rule.choices)
        facets = listed, [_xs.pattern(value="|".join(caseless))]
        members = (_xs.simpleType(_xs.restriction(*each, base="xs:token")) for each in facets)
        attribute.append(_xs.simpleType(_xs.union(*members)))
    return attribute


def _note(meaning: str) -> etree._Element:
    note: etree._Element = _xs.annotation(_xs.documentation(meaning))
    return note
