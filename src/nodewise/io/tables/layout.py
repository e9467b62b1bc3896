"""Where a table starts among titles, comments and export details, judged from its first rows."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeAlias

from nodewise.data.spelling import MISSING, is_number

Row: TypeAlias = Sequence[str]
"""Trimmed cells."""
HeaderTest: TypeAlias = Callable[[Row], bool]
"""Whether a row holds column names that the caller expects."""

_MOST_TITLE_ROWS = 15
_COMMENT = re.compile(r"\s*(```|[#%]+(\s|$|[-=]{2})|[#%]{2}|// )")


def is_comment(line: str) -> bool:
    """``#python`` may be an id, so a comment needs a space after its mark."""
    return bool(_COMMENT.match(line))


def filled(row: Row) -> int:
    return len(row) - row.count("")


def usual_width(rows: Sequence[Row]) -> tuple[int, float]:
    """The commonest number of cells, and the share of the rows that have it."""
    widths = Counter(len(row) for row in rows if filled(row))
    if not widths:
        return 0, 0.0
    width, count = max(widths.items(), key=lambda item: (item[1], item[0] > 1))
    return width, count / widths.total()


def names_over_numbers(rows: Sequence[Row]) -> bool:
    """Whether the first row has a word above a column of numbers."""
    for at, name in enumerate(rows[0][:60]):
        below = [
            row[at].strip() for row in rows[1:] if at < len(row) and row[at].strip().lower() not in MISSING
        ]
        worded = name.strip().lower() not in MISSING and not is_number(name.strip())
        if worded and below and all(map(is_number, below[:30][: max(1, len(below) - 1)])):
            return True
    return False


def first_row(rows: Sequence[Row], expected: HeaderTest) -> int:
    """The position of the header, or of the first data row. Comments come as empty rows."""
    width = usual_width(rows)[0]
    top = [at for at, row in enumerate(rows) if filled(row)][:_MOST_TITLE_ROWS]
    used = max((filled(rows[at]) for at in top if len(rows[at]) == width), default=0)

    def only_titles_above(at: int) -> bool:
        above = [rows[other] for other in top if other < at]
        return all(len(row) != width or filled(row) < used or row[0].startswith(("#", "%")) for row in above)

    def after_gap(at: int) -> bool:
        return at > 0 and not filled(rows[at - 1])

    wide = [at for at in top if filled(rows[at]) >= min(2, used)]
    possible = [at for at in wide if len(rows[at]) >= width - 1 and (only_titles_above(at) or after_gap(at))]
    for is_header in (lambda at: expected(rows[at]), lambda at: names_over_numbers(rows[at : at + 40])):
        if (header := next(filter(is_header, possible), None)) is not None:
            return header
    start = wide[0] if wide else 0
    # With no header to go by, a block of odd rows is a title only if a gap sets it apart.
    if not (len(rows[start]) == width and filled(rows[start]) > used / 2 if rows else True):
        return next((at for at in possible if after_gap(at) and only_titles_above(at)), start)
    return start
