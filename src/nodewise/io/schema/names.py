"""What the names of tables and columns say, and which ones the user means."""

import re
from collections.abc import Collection, Mapping, Sequence

from nodewise.errors import InputError, did_you_mean, option
from nodewise.io.tables.names import find_column, fold, is_id_name, match_column

_ID_WORDS = {"id", "ids", "key", "no", "nr", "num", "number", "code", "ref", "fk", "pk", "uuid", "guid", "sk"}
_TABLE_WORDS = {"tbl", "dim", "fact", "table", "data", "dataset", "export", "raw", "stg", "list"}
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman", "vertices": "vertex"}
_ENDINGS = (
    ("ies", "y"),
    ("ie", "y"),
    ("sses", "ss"),
    ("uses", "us"),
    ("xes", "x"),
    ("ches", "ch"),
    ("shes", "sh"),
)


def words(name: str) -> list[str]:
    """The words of a name in any style, each in the singular, without digits."""
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", name).casefold()
    return [_singular(word) for word in re.findall(r"[^\W\d_]+", spaced)]


def _singular(word: str) -> str:
    for plural, singular in _ENDINGS:
        if word.endswith(plural):
            return word.removesuffix(plural) + singular
    if word.endswith("use"):  # houses became hous
        return word[:-1]
    return _IRREGULAR.get(word, word if word.endswith(("ss", "us")) else word.removesuffix("s"))


def subject(column: str) -> list[str]:
    """What a column identifies: the customer in ``CustomerID``."""
    return [word for word in words(column) if word not in _ID_WORDS]


def is_key_name(column: str) -> bool:
    return is_id_name(column) or bool(_ID_WORDS & set(words(column)[-1:]) - {"number", "num"})


def naming(column: str, table: str) -> int:
    """How surely a column's name points at a table: 3 for ``order_id``, 2 for ``first_order_id``."""
    own, noun = subject(column), [word for word in words(table) if word not in _TABLE_WORDS]
    if not own or not noun:
        return 0
    if "".join(noun) in ("".join(own), "".join(own).removesuffix("id")):
        return 3
    if own[-len(noun) :] == noun:
        return 2
    # An abbreviation, as in cust_id, or a table with a prefix, as in shop_customers.
    return int(is_key_name(column) and len(own[-1]) > 2 and noun[-1].startswith(own[-1]))


def find_table(name: str, tables: Collection[str], keyword: str) -> str:
    if (found := match_table(name, tables)) is None:
        raise InputError(f"There is no table {name!r} ({option(keyword)}). {did_you_mean(name, tables)}")
    return found


def match_table(name: str, tables: Collection[str]) -> str | None:
    matches = (
        table for spell in (str, str.casefold, fold) for table in tables if spell(table) == spell(name)
    )
    return next(matches, None)


def split_column(text: str, tables: Collection[str]) -> tuple[str | None, str]:
    """The table and the column of ``TABLE.COLUMN``. Either may have dots in its name."""
    for dot in reversed([found.start() for found in re.finditer(r"\.", text)]):
        if (table := match_table(text[:dot], tables)) is not None:
            return table, text[dot + 1 :]
    return None, text


def find_columns(text: str, columns: Mapping[str, Sequence[str]], keyword: str) -> list[tuple[str, str]]:
    """The column that ``TABLE.COLUMN`` names or, without a table, that column in each table that has it."""
    table, column = split_column(text, columns)
    if table is not None:
        return [(table, columns[table][find_column(column, columns[table], f"The table {table}", keyword)])]
    places = ((table, match_column(text, names)) for table, names in columns.items())
    if found := [(table, columns[table][at]) for table, at in places if at is not None]:
        return found
    known = [f"{table}.{name}" for table, names in columns.items() for name in names]
    raise InputError(f"There is no column {text!r} ({option(keyword)}). {did_you_mean(text, known)}")
