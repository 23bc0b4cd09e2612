"""Turns objects into the rows of relations, and grows the relations to fit. It runs no SQL."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import Any

from desdl_scrapy.store.errors import StoreError
from desdl_scrapy.store.tables.cells import CellKind, Json, kinds_for
from desdl_scrapy.store.tables.relations import MAX_RELATIONS, Relation, nearest_variant
from desdl_scrapy.tables.inference import variant_finder
from desdl_scrapy.tables.scheme import AtomList, Object, Table, Variant

# Every row starts with its OID, and then its REF or, at the top level, its digest.
_FIRST_FIELD = 2
_SHAPES_REMEMBERED = 4096


class Batch:
    """Rows that wait to be inserted. OIDs follow document order, and so they record it."""

    def __init__(self, first_id: int) -> None:
        self.next_id = first_id
        self.rows: defaultdict[Relation, list[list[Any]]] = defaultdict(list)

    def take_id(self) -> int:
        self.next_id += 1
        return self.next_id - 1


class Mapper:
    """Maps the objects of one layout into a table's relations."""

    def __init__(self, root: Relation, types: Mapping[str, str], scheme: Table | None) -> None:
        self.root = root
        self.types = types
        self.has_grown = False
        self._top = _Filler(self, root, "")
        self._shapes: set[tuple[str, ...]] = set()
        given = scheme.variants if scheme else ()
        for variant in given:
            names = [column.name for column in variant]
            if not any(set(names) <= set(known) for known in root.variants):
                root.variants.append(names)
                self.has_grown = True
        self._top.prepare(given)

    def add(self, batch: Batch, clean: Object, digest: bytes, columns: Iterable[str]) -> int:
        """Returns the object's OID. `columns` names the blank ones too, to give them a place."""
        if (shape := tuple(columns)) not in self._shapes:
            if len(self._shapes) > _SHAPES_REMEMBERED:
                self._shapes.clear()
            self._shapes.add(shape)
            variants = self.root.variants
            index = nearest_variant(variants, clean)
            if index is None:
                variants.append([])
            self.extend(variants[-1 if index is None else index], shape)
        return self._top.add(batch, clean, digest)

    def extend(self, variant: list[str], names: Iterable[str]) -> None:
        if new := [name for name in names if name not in variant]:
            variant += new
            self.has_grown = True

    def add_child(self, parent: Relation, child: Relation) -> Relation:
        if sum(1 for _ in self.root.walk()) == MAX_RELATIONS:
            cause = f"{self.root.column} needs over {MAX_RELATIONS} relations, which is the limit"
            raise StoreError(cause, cure="make the names that vary the values of one column")
        parent.children.append(child)
        self.has_grown = True
        return child


class _Filler:
    """Makes the rows of one relation."""

    def __init__(self, mapper: Mapper, relation: Relation, path: str) -> None:
        self.mapper = mapper
        self.relation = relation
        self.path = path
        self.places: defaultdict[type, dict[str, int]] = defaultdict(dict)
        self.lists: dict[str, _Filler] = {}
        self.tables: dict[str, Callable[[Object], _Filler]] = {}

    def prepare(self, variants: Iterable[Variant]) -> None:
        """Makes the relations that a given scheme calls for, whether or not any row fills them."""
        inner: defaultdict[str, dict[Variant, None]] = defaultdict(dict)
        for column in chain(*variants):
            if isinstance(column, Table):
                inner[column.name] |= dict.fromkeys(column.variants)
            elif isinstance(column, AtomList):
                self._list(column.name)
        for name, its_variants in inner.items():
            if its_variants:
                self.tables[name] = self._given_table(Table(name, tuple(its_variants)))

    def add(self, batch: Batch, row: Object, owner: int | bytes) -> int:
        oid = batch.next_id
        batch.next_id = oid + 1
        cells: list[Any] = [oid, owner] + [None] * len(self.relation.fields)
        places = self.places
        for name, cell in row.items():
            if (place := places[type(cell)].get(name)) is not None:
                cells[place] = cell
            elif type(cell) is not list:
                place = self._place(name, cell)
                cells += [None] * (place + 1 - len(cells))
                cells[place] = cell.text if type(cell) is Json else cell
            elif type(cell[0]) is dict:
                filler_for = self.tables.get(name) or self._inferred_table(name)
                for inner in cell:
                    filler_for(inner).add(batch, inner, oid)
            else:
                (self.lists.get(name) or self._list(name)).add_atoms(batch, name, cell, oid)
        batch.rows[self.relation].append(cells)
        return oid

    def add_atoms(self, batch: Batch, name: str, atoms: list[Any], owner: int) -> None:
        rows, is_narrow = batch.rows[self.relation], len(self.relation.fields) == 1
        for atom in atoms:
            if is_narrow and name in self.places[type(atom)]:
                rows.append([batch.take_id(), owner, atom])
            else:
                self.add(batch, {name: atom}, owner)
                is_narrow = len(self.relation.fields) == 1

    def _place(self, name: str, atom: object) -> int:
        declared = self.mapper.types.get(self.path + name) or self.mapper.types.get(name)
        place = _FIRST_FIELD + self._field(name, kinds_for(atom, declared))
        # A date's column depends on its text, and Json is unwrapped on its way in.
        if declared != "date" and type(atom) is not Json:
            self.places[type(atom)][name] = place
        return place

    def _field(self, name: str, kinds: tuple[CellKind, ...]) -> int:
        known = [(each.column, each.kind) for each in self.relation.fields]
        for kind in kinds:
            if (name, kind) in known:
                return known.index((name, kind))
        self.relation.add_field(name, kinds[0])
        self.mapper.has_grown = True
        return len(known)

    def _list(self, name: str) -> "_Filler":
        known = self.relation.children_for(name, is_list=True)
        relation = known[0] if known else self._add_child(Relation(name, is_list=True))
        self.lists[name] = _Filler(self.mapper, relation, self.path)
        return self.lists[name]

    def _add_child(self, child: Relation) -> Relation:
        return self.mapper.add_child(self.relation, child)

    def _inferred_table(self, name: str) -> Callable[[Object], "_Filler"]:
        fillers: dict[tuple[str, ...], _Filler] = {}

        def filler_for(row: Object) -> _Filler:
            if (filler := fillers.get(tuple(row))) is None:
                if len(fillers) > _SHAPES_REMEMBERED:
                    fillers.clear()
                known = self.relation.children_for(name, is_list=False)
                index = nearest_variant([each.variants[0] for each in known], row)
                new = Relation(name, variants=[[]])
                relation = self._add_child(new) if index is None else known[index]
                self.mapper.extend(relation.variants[0], row)
                filler = fillers[tuple(row)] = self._inner(relation)
            return filler

        self.tables[name] = filler_for
        return filler_for

    def _given_table(self, table: Table) -> Callable[[Object], "_Filler"]:
        fillers = [self._inner(relation) for relation in self._relations_for(table)]
        for filler, variant in zip(fillers, table.variants, strict=True):
            filler.prepare([variant])
        find = variant_finder(table)

        def filler_for(row: Object) -> _Filler:
            filler = fillers[find(row)]
            self.mapper.extend(filler.relation.variants[0], row)
            return filler

        return filler_for

    def _relations_for(self, table: Table) -> Iterable[Relation]:
        """A relation apiece for the given variants: its own, else the nearest, else a new one."""
        givens = [[column.name for column in variant] for variant in table.variants]
        free = self.relation.children_for(table.name, is_list=False)
        for names in givens:
            own = [each for each in free if each.given == names]
            choices = own or [each for each in free if each.given not in givens]
            index = 0 if own else nearest_variant([each.variants[0] for each in choices], names)
            if index is None:
                relation = self._add_child(Relation(table.name, variants=[[]], given=names))
            else:
                free.remove(relation := choices[index])
            self.mapper.extend(relation.variants[0], names)
            yield relation

    def _inner(self, relation: Relation) -> "_Filler":
        return _Filler(self.mapper, relation, f"{self.path}{relation.column}.")
