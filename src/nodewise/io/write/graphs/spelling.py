"""Columns as the markup of GraphML and GEXF."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from nodewise.data.arrow import Cells, whole
from nodewise.io.tables.cells import as_text, is_list, is_text

NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}


@dataclass(frozen=True, eq=False)
class Attribute:
    """Its ``name`` and ``values`` are escaped. Both formats give it one plain type."""

    key: str
    name: str
    type: str
    values: Cells

    @staticmethod
    def of(key: str, name: str, cells: Cells) -> "Attribute":
        kinds = {"long": pa.types.is_integer, "double": pa.types.is_floating, "boolean": pa.types.is_boolean}
        kind = next((kind for kind, fits in kinds.items() if fits(cells.type)), "string")
        return Attribute(key, spelt(pa.array([name]))[0].as_py(), kind, spelt(cells))


@dataclass(frozen=True)
class Dialect:
    """``prefix`` is that of the format's namespace, such as ``g:``, in a document that uses one."""

    format: str
    prefix: str = ""
    refers_by: str = "for"

    def declaration(self, attribute: Attribute, domain: str = "node") -> str:
        key, name, kind = attribute.key, attribute.name, attribute.type
        if self.format == "gexf":
            return f'<{self.prefix}attribute id="{key}" title="{name}" type="{kind}"/>'
        return f'<{self.prefix}key id="{key}" for="{domain}" attr.name="{name}" attr.type="{kind}"/>'

    def values(self, attributes: list[Attribute], count: int) -> Cells:
        """For each row, the elements that hold its values, each after a line break."""
        tag = self.prefix + ("attvalue" if self.format == "gexf" else "data")
        before, after = (
            (f'\n<{tag} {self.refers_by}="{{}}" value="', '"/>')
            if self.format == "gexf"
            else (f'\n<{tag} key="{{}}">', f"</{tag}>")
        )
        parts = (joined(before.format(one.key), one.values, after).fill_null("") for one in attributes)
        return joined(pa.repeat("", count), *parts)

    def held(self, values: Cells) -> Cells:
        """The ``values`` as they stand in a node or an edge."""
        if self.format != "gexf":
            return values
        holder = joined(f"\n<{self.prefix}attvalues>", values, f"\n</{self.prefix}attvalues>")
        return pc.if_else(pc.equal(values, ""), values, holder)


def joined(*parts: str | Cells) -> Cells:
    """Texts and columns of text side by side. A row is null if any of its parts is."""
    large = (pa.scalar(part) if isinstance(part, str) else part for part in (*parts, ""))
    return pc.binary_join_element_wise(*(part.cast(pa.large_string()) for part in large))


def spelt(cells: Cells) -> Cells:
    """Cells as escaped text, and null for a gap."""
    cells = whole(cells)
    if pa.types.is_floating(cells.type):
        numbers = cells.to_numpy(zero_copy_only=False)
        text = pa.array(numbers.astype(str), pa.string(), mask=numbers != numbers)
        return pc.replace_substring(text, "inf", "Infinity")
    if pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type):
        return cells.cast(pa.string())
    if is_list(cells):
        cells = pa.array(
            [None if row is None else "; ".join(map(str, row)) for row in cells.to_pylist()], pa.string()
        )
    text = cells.cast(pa.string()) if is_text(cells) else as_text(cells)
    text = pc.replace_substring_regex(text, NOT_IN_XML, "")
    for letter, escape in _ESCAPES.items():
        text = pc.replace_substring(text, letter, escape)
    return text
