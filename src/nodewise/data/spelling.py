"""Which spellings mean the same thing."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nodewise.compute.types import Array

MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "-", "--", "–", "—", "?", ".", "\\n"]
)
_NUMBER = re.compile(r"[-+]?[$€£]?(\d[\d.,]*|\.\d+)([eE][-+]?\d+)?%?")
_DOUBLED_LETTERS = re.compile(r"(?:(.)\1++)+")
_SHORT_WORDS = frozenset(["no", "ok", "y", "n", "ja", "si", "na"])
_STRAY_SHARE = 0.05


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def plain_spelling(text: str) -> str:
    """Without the differences that never matter: of spacing, of Unicode form, and a trailing .0."""
    return re.sub(r"^(-?\d+)\.0$", r"\1", " ".join(unicodedata.normalize("NFKC", text).split()))


@dataclass(frozen=True, eq=False)
class Spellings:
    """Distinct texts, sorted into those that mean the same. A text is known by its position."""

    groups: list[list[int]]
    """The spellings of each meaning, the commonest first."""
    doubtful: list[list[int]]
    """Texts that differ only in case, and were kept apart because their case may mean something."""

    @staticmethod
    def of(texts: Sequence[str], counts: Array, keep_case: bool = False) -> "Spellings":
        """Spacing and a trailing .0 never matter. Case does not either, where it looks like a slip."""
        alike: dict[str, dict[str, list[int]]] = {}
        for at in np.argsort(-counts, kind="stable").tolist():
            plain = plain_spelling(texts[at])
            alike.setdefault(plain if keep_case else plain.casefold(), {}).setdefault(plain, []).append(at)
        groups, doubtful = [], []
        for folded, by_case in alike.items():
            cases = list(by_case.values())
            if len(cases) == 1 or _is_slip(folded, [counts[case].sum() for case in cases], len(alike) == 1):
                groups.append([at for case in cases for at in case])
            else:
                groups += cases
                doubtful.append([case[0] for case in cases])
        return Spellings(groups, doubtful)

    @property
    def commonest(self) -> Array:
        """For each text, the position of the spelling that stands for it."""
        commonest = np.empty(sum(map(len, self.groups)), np.intp)
        for group in self.groups:
            commonest[group] = group[0]
        return commonest


def _is_slip(folded: str, counts: list[int], alone: bool) -> bool:
    """A word is the same in any case. A code (genotype Aa, unit mW) is not, but for a stray one."""
    letters = "".join(filter(str.isalpha, folded))
    if _DOUBLED_LETTERS.fullmatch(letters):
        return False
    if len(letters) > 2 or folded in _SHORT_WORDS:
        return True
    return not alone and sum(counts) - max(counts) <= max(1, _STRAY_SHARE * sum(counts))
