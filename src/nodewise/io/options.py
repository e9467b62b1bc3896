"""What the user may say about the input. The command line and ``nodewise.read`` share these."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    target: str | None = None
    id: str | None = None
    ignore: tuple[str, ...] = ()
    unlabelled: tuple[str, ...] = ()
    as_classes: bool = False
    only: tuple[str, ...] = ()
    group: str | None = None
    directed: bool | None = None
    weight: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    edges_where: tuple[str, ...] = ()
    header: bool | None = None
    format: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
