"""What a path reaches: counts of the far rows, of their words and categories, and their texts' meaning."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import scipy.sparse as sp

from nodewise.compute.rows.rowwise import unit_rows
from nodewise.compute.types import Array, Sparse
from nodewise.data.arrow import Cells
from nodewise.data.columns import Role
from nodewise.data.features import Matrix
from nodewise.data.meaning import meaning_matrix
from nodewise.data.tokens import count_pairs, split_terms
from nodewise.data.values import as_series
from nodewise.io.schema.entity import Entity
from nodewise.io.tables.cells import as_text, is_list
from nodewise.text.model import TextModel

MAX_ENTRIES = 30_000_000
"""In one block."""


def used_columns(counts: Sparse) -> tuple[Sparse, Array]:
    """Without the columns that no node has, and the places of the others."""
    used = np.bincount(counts.indices, minlength=counts.shape[1]) > 0
    if used.all():
        return counts, np.arange(len(used))
    places = (np.cumsum(used) - 1).astype(counts.indices.dtype)
    kept = sp.csr_array(
        (counts.data, places[counts.indices], counts.indptr), (counts.shape[0], int(used.sum()))
    )
    return kept, np.flatnonzero(used)


def prefixed(prefix: str, texts: Cells) -> tuple[str, ...]:
    return tuple(prefix + text for text in texts.fill_null("").to_pylist())


def far_terms(reach: Sparse, far: Entity, columns: Sequence[str], path: str) -> Matrix | None:
    """The terms in ``columns`` of the rows that each node reaches, as far as they fit the limit."""
    parts, names, room = [], list[str](), MAX_ENTRIES
    visits = np.bincount(reach.indices, minlength=len(far))
    for column in columns:
        rows, codes, terms = _terms_in(far, column)
        if (size := int(visits[rows].sum())) > room:
            continue
        counts, used = used_columns(reach @ count_pairs(rows, codes, (len(far), len(terms))))
        joint = "=" if far.role(column).role == Role.CATEGORY else ": "
        parts.append(counts)
        names += prefixed(f"{path}.{column}{joint}", terms.take(used))
        room -= size
    if not names:
        return None
    counts = sp.hstack(parts, format="csr")
    counts.sort_indices()
    return Matrix(counts, tuple(names), block=f"{path} ({', '.join(columns[:3])})", kind="terms")


def far_meanings(
    reach: Sparse, far: Entity, columns: Sequence[str], path: str, model: TextModel
) -> Iterator[Matrix]:
    """For each text column, the direction of the mean of the texts that each node reaches."""
    visits, used = used_columns(reach)
    for column in columns:
        if far.role(column).role == Role.TEXT:
            vectors = model.embed(as_text(far.cells(column)).take(used).to_pylist())
            yield meaning_matrix(column, unit_rows(visits @ vectors), model, path)


def _terms_in(far: Entity, column: str) -> tuple[Array, Array, Cells]:
    """Each term's row and number, and the distinct terms."""
    if far.role(column).role == Role.CATEGORY:
        distinct, codes = far.numbered(column)
        return np.flatnonzero(codes >= 0), codes[codes >= 0], distinct
    cells = far.cells(column)
    rows, codes, terms, _ = split_terms(
        pd.Series(as_series(cells if is_list(cells) else as_text(cells))), far.role(column)
    )
    return rows.astype(np.intp), codes, terms
