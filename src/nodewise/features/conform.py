"""Another network's features, put as a fitted encoder expects them."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from nodewise.data import Network
from nodewise.data.columns import DTYPE_KINDS, LISTS, Column, Role
from nodewise.data.features import Features, Matrix
from nodewise.data.meaning import with_meanings
from nodewise.data.spelling import is_number
from nodewise.errors import InputError, did_you_mean, option
from nodewise.features.encoding import Encoder, MatrixLayout, encoder_of

_SHOWN = 5


def with_encoder(network: Network, encoder: Encoder) -> Network:
    """The network as the fit would have encoded it. Columns that the fit did not use play no part."""
    if encoder.layouts:
        network.require_one_machine("A model of matrices, other tables, typed edges or the meaning of texts")
    other = network.with_features_as(partial(_conformed, encoder=encoder, count=len(network)))
    other.cache.get((encoder_of,), lambda: encoder)
    return other


def without_rare_names(encoder: Encoder) -> Encoder:
    """The words and keys that it has no use for are mostly one node's alone, and need not be kept."""
    layouts, own = list(encoder.layouts), len(encoder.measured) + len(encoder.vectors)
    for at, (layout, matrix) in enumerate(zip(encoder.layouts, encoder.matrices[own:], strict=True)):
        if layout.kind == "terms" and layout.names:
            used = set((matrix.term_columns % layout.width).tolist())
            names = tuple(name if column in used else "" for column, name in enumerate(layout.names))
            layouts[at] = layout._replace(names=names)
    return replace(encoder, layouts=tuple(layouts))


def _conformed(features: Features, encoder: Encoder, count: int) -> Features:
    features = _with_columns(features, encoder)
    model = next((layout.text_model for layout in encoder.layouts if layout.text_model), None)
    features = with_meanings(
        replace(features, matrices=tuple(m for m in features.matrices if m.text_model in (None, model))),
        model,
    )
    spare = list(features.matrices)
    return replace(features, matrices=tuple(_as_laid_out(layout, spare, count) for layout in encoder.layouts))


def _with_columns(features: Features, encoder: Encoder) -> Features:
    if not encoder.columns:
        return replace(features, table=None, columns={})
    table = pd.DataFrame() if features.table is None else features.table
    names = {name.casefold(): name for name in table.columns} | {name: name for name in table.columns}
    found = {name: names.get(name) or names.get(name.casefold()) for name in encoder.columns}
    if missing := [name for name, own in found.items() if own is None]:
        listed = ", ".join(missing[:_SHOWN]) + f" and {len(missing) - _SHOWN:,} more" * (
            len(missing) > _SHOWN
        )
        spare = [name for name in table.columns if name not in found.values()]
        hint = did_you_mean(missing[0], spare) if spare else ""
        add = f"Add {'them' if len(missing) > 1 else 'it'}, with empty cells where nothing is known."
        remedy = hint if hint.startswith("Did") else add
        raise InputError(
            f"The data lacks the column{'s' * (len(missing) > 1)} {listed}, which the model uses. {remedy}"
        )
    cells = {name: _checked(name, table[own], encoder) for name, own in found.items()}
    return replace(features, table=pd.DataFrame(cells, copy=False), columns=encoder.columns)


def _checked(name: str, cells: "pd.Series[Any]", encoder: Encoder) -> "pd.Series[Any]":
    column, kind = encoder.columns[name], cells.dtype.kind
    if kind in DTYPE_KINDS.get(column.role, ""):
        return cells
    if not len(filled := cells.dropna()):
        return pd.Series(np.nan, cells.index) if column.role in (Role.NUMBER, Role.DATE) else cells
    if (example := _misfit(name, column, filled, encoder)) is None:
        return cells
    held = _HOLDS.get(column.role) or f"lists of {dict(encoder.vectors)[name]:,} numbers"
    raise InputError(
        f"The column {name} held {held} when the model was fitted, and now has "
        f"{str(example)[:40]!r}. Correct it, or fit again."
    )


_HOLDS = {
    Role.NUMBER: "numbers",
    Role.DATE: "dates",
    Role.CATEGORY: "categories",
    Role.TEXT: "text",
    Role.TOKENS: "tokens",
}


def _misfit(name: str, column: Column, filled: "pd.Series[Any]", encoder: Encoder) -> Any:
    """A cell that shows the column to be of another type, if it is."""
    first = filled.iloc[0]
    if column.role in (Role.NUMBER, Role.DATE):
        return next((cell for cell in filled if not is_number(str(cell))), first)
    if column.role == Role.VECTOR:
        return None if isinstance(first, LISTS) and len(first) == dict(encoder.vectors)[name] else first
    if filled.dtype.kind not in "biufmM":
        return None
    # Codes are numbers too. But numbers where all were words are something else.
    known = next((vocabulary.spellings for vocabulary in encoder.vocabularies if vocabulary.name == name), ())
    alike = (is_number(term) or term.casefold() in ("true", "false") or term[:1].isdigit() for term in known)
    return None if any(alike) or not known else first


def _as_laid_out(layout: MatrixLayout, spare: list[Matrix], count: int) -> Matrix:
    """It takes its matrix out of ``spare``."""
    kin = [m for m in spare if (m.block, m.kind, m.text) == (layout.block, layout.kind, layout.text)]
    what = layout.text or layout.block or "a matrix of features"
    if not kin and layout.kind == "terms":  # no node reaches such a row
        return Matrix(
            sp.csr_array((count, layout.width), dtype=np.float32), layout.names, layout.block, "terms"
        )
    if not kin:
        how = (
            f"Pass it with {option('features')}."
            if layout.kind == "given"
            else "Read the data with the model."
        )
        raise InputError(f"The data lacks {what}, which the model uses. {how}")
    wanted = _bare_names(layout.names, layout.kind)

    def likeness(matrix: Matrix) -> tuple[int, bool]:
        names = _bare_names(matrix.names, matrix.kind)
        shared = len(set(names or ()).intersection(wanted or ()))
        return shared, matrix.values.shape[1] == layout.width

    spare.remove(matrix := kin[0] if len(kin) == 1 else max(kin, key=likeness))
    names = _bare_names(matrix.names, matrix.kind)
    if wanted is None or names is None or names == wanted:
        if matrix.values.shape[1] != layout.width:
            raise InputError(
                f"The model was fitted to {layout.width:,} columns of {what}, and the data has "
                f"{matrix.values.shape[1]:,}."
            )
        return matrix
    first = dict(zip(reversed(names), range(len(names) - 1, -1, -1), strict=True))
    columns = np.array([first.get(name, -1) for name in wanted], np.intp)
    if sp.issparse(matrix.values):
        padded = sp.hstack([matrix.values, sp.csr_array((count, 1), dtype=matrix.values.dtype)], format="csr")
        return replace(matrix, values=padded[:, columns].sorted_indices(), names=layout.names)
    if (columns < 0).any():
        raise InputError(f"The data lacks {wanted[int(columns.argmin())]}, which the model uses. Add it.")
    return replace(matrix, values=matrix.values[:, columns], names=layout.names)


def _bare_names(names: tuple[str, ...] | None, kind: str) -> tuple[str, ...] | None:
    """Tokens and vectors by id are named after their file, and tomorrow's file may have another name."""
    if not names or kind != "given":
        return names
    if names[0].endswith(" 0") and names == tuple(f"{names[0][:-1]}{at}" for at in range(len(names))):
        return None
    stem = names[0].partition(": ")[0] + ": "
    return tuple(name[len(stem) :] for name in names) if all(n.startswith(stem) for n in names) else names
