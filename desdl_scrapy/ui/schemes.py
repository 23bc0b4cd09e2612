"""A scheme as the interface's scripts hold it."""

from typing import Literal

from pydantic import BaseModel

from desdl_scrapy.errors import InputError
from desdl_scrapy.tables.scheme import Atom, AtomList, Column, Table


class Heading(BaseModel):
    name: str
    kind: Literal["atom", "list", "table"]
    variants: list[list["Heading"]] = []

    @classmethod
    def of(cls, column: Column) -> "Heading":
        if not isinstance(column, Table):
            return cls(name=column.name, kind="atom" if isinstance(column, Atom) else "list")
        variants = [[cls.of(each) for each in variant] for variant in column.variants]
        return cls(name=column.name, kind="table", variants=variants)

    def table(self) -> Table:
        variants = (tuple(each._column() for each in variant) for variant in self.variants)
        return Table(self.name, tuple(dict.fromkeys(filter(None, variants))))

    def _column(self) -> Column:
        if not self.name.strip() or self.name.startswith("_"):
            raise InputError(f'"{self.name}" cannot name a column', cure="start with a letter")
        if self.kind == "table":
            return self.table()
        return Atom(self.name) if self.kind == "atom" else AtomList(self.name)
