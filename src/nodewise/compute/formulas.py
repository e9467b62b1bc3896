"""Arithmetic on rows, written as text, so that a saved model can hold it as data.

A formula has numbers, names, operators, the functions below, and subscripts on the last axis. Nothing else is
understood, and it is never handed to Python. An array of nodes x columns broadcasts over another's folds.
"""

import ast
import functools
import math
import re
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.compute.rows.product import product_of_rows
from nodewise.compute.rows.rowwise import row_sums, softmax
from nodewise.compute.types import Array

_PARSING = threading.Lock()
"""Python 3.11 builds a syntax tree with state that all threads share."""


def _join(*parts: Array) -> Array:
    shape = np.broadcast_shapes(*(part.shape[:-1] for part in parts))
    whole = [np.broadcast_to(part, (*shape, part.shape[-1])) for part in parts]
    return np.concatenate(whole, axis=-1, dtype=np.float32)


def _product(rows: Any, matrix: Array) -> Array:
    if sp.issparse(rows):
        return product_of_rows(rows, matrix, range(rows.shape[0]))
    found: Array = (rows @ matrix.reshape(len(matrix), -1)).reshape(len(rows), *matrix.shape[1:])
    return found


_ELEMENTWISE: dict[Any, Callable[..., Any]] = {
    ast.Add: lambda a, b: a + b,
    ast.Sub: lambda a, b: a - b,
    ast.Mult: lambda a, b: a * b,
    ast.Div: lambda a, b: a / b,
    ast.USub: lambda a: -a,
    ast.Gt: np.greater,
    "abs": np.abs,
    "clip": np.clip,
    "cos": np.cos,
    "exp": np.exp,
    "join": _join,
    "log": np.log,
    "log1p": np.log1p,
    "max": np.maximum,
    "min": np.minimum,
    "sin": np.sin,
    "sqrt": np.sqrt,
    "square": np.square,
    "where": np.where,
}
_OTHERS: dict[Any, Callable[..., Any]] = {
    ast.MatMult: _product,
    "by_fold": lambda rows, matrices: (rows.transpose(1, 0, 2) @ matrices).transpose(1, 0, 2),
    "flat": lambda rows: rows.reshape(len(rows), math.prod(rows.shape[1:])),
    "mean": lambda rows: row_sums(rows) / rows.shape[-1],
    "softmax": softmax,
    "sum": lambda rows: row_sums(rows.astype(np.float32, copy=False)),
}


def compute(text: str, values: Mapping[str, Any]) -> Any:
    """``values`` are arrays, numbers, and functions of rows such as trees."""
    tree, repeated = _parsed(text)
    return _Evaluation(values, repeated).of(tree)


def names_in(text: str) -> set[str]:
    return set(re.findall(r"\b[a-z_]\w*", text))


@functools.lru_cache(1024)
def _parsed(text: str) -> tuple[ast.expr, dict[ast.AST, str]]:
    """The tree, and a key for each part that stands more than once."""
    with _PARSING:
        tree = ast.parse(text, mode="eval").body
    keys: dict[ast.AST, str] = {
        node: text[node.col_offset : node.end_col_offset]
        for node in ast.walk(tree)
        if isinstance(node, ast.Call | ast.BinOp)
    }
    counts = Counter(keys.values())
    return tree, {node: key for node, key in keys.items() if counts[key] > 1}


class _Evaluation:
    def __init__(self, values: Mapping[str, Any], repeated: Mapping[ast.AST, str]) -> None:
        self._values, self._repeated = values, repeated
        self._found: dict[str, Any] = {}

    def of(self, node: ast.expr) -> Any:
        if (key := self._repeated.get(node)) is None:
            return self._afresh(node)
        if key not in self._found:
            self._found[key] = self._afresh(node)
        return self._found[key]

    def _afresh(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int(number) | float(number)):
                return float(number)
            case ast.Name(name):
                return self._values[name]
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return self._apply(type(operator), [left, right])
            case ast.UnaryOp(sign, operand):
                return self._apply(type(sign), [operand])
            case ast.Call(ast.Name(name), arguments, []):
                return self._apply(name, arguments)
            case ast.Subscript(rows, ast.Slice(start, stop, None)):
                first, end = (None if bound is None else int(self.of(bound)) for bound in (start, stop))
                return self.of(rows)[..., first:end]
        raise ValueError(f"a formula cannot hold {ast.unparse(node)}")

    def _apply(self, name: Any, arguments: list[ast.expr]) -> Any:
        operands = [self.of(argument) for argument in arguments]
        if name not in _ELEMENTWISE:
            return (_OTHERS.get(name) or self._values[name])(*operands)
        if any(np.ndim(operand) == 3 for operand in operands):
            operands = [operand[:, None] if np.ndim(operand) == 2 else operand for operand in operands]
        return _ELEMENTWISE[name](*operands)
