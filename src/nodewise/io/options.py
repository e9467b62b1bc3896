"""What the user may say about the input: the one list behind the command line and ``nodewise.read``."""

from dataclasses import Field, dataclass, field
from typing import Any

from nodewise.io.formats import GRAPH_FORMATS
from nodewise.text import DEFAULT_MODEL


def _text(metavar: str, help: str, choices: tuple[str, ...] = (), alone: str | None = None) -> Any:
    """``alone`` is what the flag means without a value, if it may go without."""
    about = {"kind": "text", "metavar": metavar, "help": help, "choices": choices, "alone": alone}
    return field(default=None, metadata=about)


def _texts(metavar: str, help: str) -> Any:
    return field(default=(), metadata={"kind": "texts", "metavar": metavar, "help": help})


def _switch(help: str, default: bool | None = None) -> Any:
    return field(default=default, metadata={"kind": "switch", "help": help})


@dataclass(frozen=True)
class Options:
    """Each field is a flag of every command, and a keyword that ``nodewise.read`` must declare."""

    targets: tuple[str, ...] = _texts(
        "COLUMN", "The node column that holds the labels: a name, a number or `last`. Several give tags."
    )
    table: str | None = _text("NAME", "Of several tables, the one to predict; or a column, for its values.")
    key: tuple[str, ...] = _texts("TABLE.COLUMN=TABLE", "A foreign key that was not found; =none denies one.")
    time: tuple[str, ...] = _texts(
        "TABLE.COLUMN", "When a table's rows happened. A row sees only earlier ones."
    )
    id: str | None = _text(
        "COLUMN", "The node table's id column.  [default: the one that holds the edges' ends]"
    )
    ignore: tuple[str, ...] = _texts(
        "COLUMN", "Do not use this column or table; * is a wildcard. Repeatable."
    )
    roles: tuple[str, ...] = _texts(
        "COLUMN=ROLE", "Read a column as a number, category, text, tokens, date or link. Repeatable."
    )
    text_model: str | None = _text(
        "[NAME|FOLDER]",
        f"Also read text by its meaning. The model is downloaded once.  [alone: {DEFAULT_MODEL}]",
        alone=DEFAULT_MODEL,
    )
    unlabelled: tuple[str, ...] = _texts("VALUE", "A value that means no label, as an empty cell does.")
    as_classes: bool = _switch(
        "Take every target value as a class: measurements and a;b too, and Aa apart from AA.", default=False
    )
    as_numbers: bool = _switch(
        "Take the target values as amounts, even if they look like classes.", default=False
    )
    multi_label: bool = _switch(
        "The labels are tags: a node may have several, in one cell or in repeated rows.", default=False
    )
    only: tuple[str, ...] = _texts(
        "CONDITION", "Predict and suggest only these nodes, as in type=account or 'age>=18'."
    )
    group: str | None = _text(
        "COLUMN", "Nodes that share a value here, such as a household, are validated together."
    )
    directed: bool | None = _switch("Whether edges have a direction.  [default: only if the format says so]")
    weight: str | None = _text("COLUMN|none", "The edges' weights.  [default: a column named as a weight]")
    source_column: str | None = _text("COLUMN", "Where an edge starts.")
    target_column: str | None = _text("COLUMN", "Where an edge ends.")
    bipartite: str | None = _text(
        "COLUMN|none",
        "The ends are two kinds of thing, and this end's are to be predicted; or they are one kind.",
    )
    edges_where: tuple[str, ...] = _texts(
        "CONDITION", "Keep only these edges, as in kind=road or 'score>=700'."
    )
    header: bool | None = _switch("Whether the edge list's first row holds column names.")
    format: str | None = _text(
        "NAME", f"GRAPH's format, if its extension does not tell: {', '.join(GRAPH_FORMATS)}.", GRAPH_FORMATS
    )
    encoding: str | None = _text("NAME", "The text files' encoding, if not UTF-8, UTF-16 or cp1252.")
    decimal: str | None = _text("[.|,]", "The decimal mark, where 1,234 leaves it open.", (".", ","))
    day_first: bool | None = _switch("How to read 01/02/2024, where other dates leave it open.")

    @property
    def target(self) -> str | None:
        """The first target column, which is enough to recognise the table that holds them."""
        return self.targets[0] if self.targets else None


def keyword_of(option: Field[Any]) -> str:
    """What ``nodewise.read`` calls a field of ``Options``."""
    return "target" if option.name == "targets" else option.name
