"""Whether numbers name things or measure them, by a column's name and the shape of its values."""

import re
from enum import Enum, auto

import numpy as np

from nodewise.compute.types import Array


class Named(Enum):
    CODE = auto()
    """Values without an order, such as postcodes."""
    CLASS = auto()
    """Classes that may have an order, such as age groups."""
    QUANTITY = auto()


_WORDS = {
    Named.CODE: """code zip zipcode postcode postalcode postal plz areacode phone telephone tel fax msisdn
        sku ean upc gtin isbn barcode fips geoid naics sic mcc icd ssn type category cluster community""",
    Named.CLASS: "class group segment id kind topic genre species digit partition module block region",
    Named.QUANTITY: """age year years days hours minutes seconds duration tenure price cost income salary wage
        revenue sales spend amount balance profit count total sum mean average avg median size population
        height weight length area distance speed temperature rate percent pct score quantity qty views
        visits clicks followers citations orders purchases""",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_FILLERS = {"number", "num", "no", "nr"}
_NUMBERED = {"account", "customer", "store", "branch", "part", "item", "product", "serial", "mobile"}
_COUNTING = {"n", "num", "number", "count", "total", "lines"}


def named_as(name: str) -> Named | None:
    """What a name says by its last word: ``age_group`` holds classes, and ``group_size`` a quantity."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    if len(words) > 1 and words[0] in _COUNTING:
        return Named.QUANTITY
    if len(words) > 1 and words[-1] in _FILLERS:
        return Named.CODE if words[-2] in _NUMBERED else _MEANINGS.get(words[-2])
    if words and words[-1] in _MEANINGS and not {"per", "by", "in"} & set(words):
        return _MEANINGS[words[-1]]
    return Named.QUANTITY if any(_MEANINGS.get(word) == Named.QUANTITY for word in words) else None


def shaped_as_codes(distinct: Array, count: int, fewest_digits: int = 5) -> bool:
    """Whether ``count`` whole numbers are like postcodes: of one length, recurring, and not round.

    Args:
        distinct: the distinct numbers, ascending.
        count: how many there are with their repeats.
        fewest_digits: shorter numbers are never taken for codes.
    """
    digits = len(str(int(distinct[0])))
    if distinct[0] < 0 or digits < fewest_digits or distinct[-1] >= 10**digits or count < 3 * len(distinct):
        return False
    if digits in (6, 8):  # 202401 and 20240131 are dates, whose order matters
        year, month = np.divmod(distinct // 10 ** (digits - 6), 100)
        if ((year >= 1900) & (year <= 2100) & (month >= 1) & (month <= 12)).all():
            return False
    fills_its_range = len(distinct) > (distinct[-1] - distinct[0]) / 2
    return bool((distinct % 10 == 0).mean() < 0.8 and (digits >= 5 or not fills_its_range))
