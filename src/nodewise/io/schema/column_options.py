"""Options about columns, which may mean those of any table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from nodewise.data.columns import Role
from nodewise.io.options import Options
from nodewise.io.schema.entity import Entity
from nodewise.io.schema.names import find_columns, split_column
from nodewise.io.schema.root import Arranged
from nodewise.io.tables.names import fold, is_place


def apply_to_others(arranged: Arranged, own: Sequence[str], options: Options) -> Options:
    """Apply what is said of other tables' columns, and return what is left for the nodes' ``own``."""
    left_out = () if arranged.source is None else arranged.source.ignored
    ignore = []
    for text in options.ignore:
        if fold(text.removesuffix(".*")) in map(fold, left_out):
            continue
        places, rest = _meant(text, arranged.root, own, arranged.others, "ignore")
        for entity, column in places:
            entity.unused.add(column)
        ignore += rest
    roles = []
    for text in options.roles:
        given, _, word = text.rpartition("=")
        places, rest = (
            _meant(given.strip(), arranged.root, own, arranged.others, "roles") if given else ([], [""])
        )
        for entity, column in places:
            entity.choose(column, Role.chosen(word))
        roles += [f"{name}={word}" if given else text for name in rest]

    def bare(text: str) -> str:
        return (
            text
            if text.startswith(tuple(name for name in own if "." in name))
            else split_column(text, [arranged.root])[1]
        )

    only, group = tuple(map(bare, options.only)), options.group and bare(options.group)
    return replace(options, ignore=tuple(ignore), roles=tuple(roles), only=only, group=group)


def _meant(
    text: str, root: str, own: Sequence[str], others: Mapping[str, Entity], keyword: str
) -> tuple[list[tuple[Entity, str]], list[str]]:
    """The other tables' columns that ``text`` names, and its name among the nodes' columns if it has one."""

    def fitting(pattern: str, names: Sequence[str]) -> list[str]:
        fits = (fnmatchcase(name.lower(), pattern.lower()) or fold(name) == fold(pattern) for name in names)
        return [name for name, fit in zip(names, fits, strict=True) if fit]

    if not others or is_place(text):
        return [], [text if text in own else split_column(text, [root])[1]]
    if "," in text and not any(text in names for names in (own, *(e.table.names for e in others.values()))):
        parts = [_meant(part.strip(), root, own, others, keyword) for part in text.split(",")]
        return [place for places, _ in parts for place in places], [
            name for _, rest in parts for name in rest
        ]
    table, column = (None, text) if text in own else split_column(text, [root, *others])
    if table == root:
        return [], [column]
    if table is not None:
        names = others[table].table.names
        found = fitting(column, names) or [find_columns(text, {table: names}, keyword)[0][1]]
        return [(others[table], name) for name in found], []
    places = [(entity, name) for entity in others.values() for name in fitting(text, entity.table.names)]
    return places, [text] if fitting(text, own) or not places else []
