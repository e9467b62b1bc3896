"""Two things that Numba will not do by itself: keep a row's sum in vector registers, and prefetch."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_I32, _I64, _FLOAT = ir.IntType(32), ir.IntType(64), ir.FloatType()
_CACHE_LINE = 64


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _prefetch(builder: Any, pointer: Any) -> None:
    address = builder.bitcast(pointer, ir.IntType(8).as_pointer())
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _I32(0), _I32(3), _I32(1))


def _data(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return context.make_array(kind)(context, builder, value).data


def _prefetch_item(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _prefetch(builder, builder.gep(_data(context, builder, array, values[0]), [values[1]]))

    return types.void(array, types.int64), generate


prefetch: Any = intrinsic(_prefetch_item)
"""``prefetch(array, i)`` starts to load the flat item ``i`` into the cache. Any ``i`` is safe."""


def row_sum(lanes: int, ahead: int) -> Any:
    """An intrinsic that sums ``lanes`` columns of the rows of ``block`` that one sparse row names.

    ``f(indices, weights, first, last, block, column, out, row)`` sets ``out[row, column:][:lanes]``,
    and prefetches the row needed ``ahead`` entries later. Empty ``weights`` stand for ones, and a
    ``block`` of 16-bit integers holds bfloat16.
    """
    vector = ir.VectorType(_FLOAT, lanes)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        indices, weights, block, out = (
            context.make_array(signature.args[at])(context, builder, values[at]) for at in (0, 1, 4, 6)
        )
        first, last, column, row = (values[at] for at in (2, 3, 5, 7))
        width = builder.extract_value(block.shape, 1)
        final_entry = builder.sub(indices.nitems, _I64(1))
        total = cgutils.alloca_once_value(builder, vector(None))

        def address(array: Any, index: Any) -> Any:
            return builder.gep(array.data, [builder.add(builder.mul(index, width), column)])

        def neighbour(entry: Any) -> Any:
            index = builder.load(builder.gep(indices.data, [entry]))
            return address(block, index if index.type == _I64 else builder.zext(index, _I64))

        halved = signature.args[4].dtype == types.uint16

        def values_at(pointer: Any) -> Any:
            if not halved:
                return builder.load(builder.bitcast(pointer, vector.as_pointer()), align=4)
            halves, words = ir.VectorType(ir.IntType(16), lanes), ir.VectorType(_I32, lanes)
            bits = builder.zext(builder.load(builder.bitcast(pointer, halves.as_pointer()), align=2), words)
            return builder.bitcast(builder.shl(bits, words([16] * lanes)), vector)

        def add_up(weighted: bool) -> None:
            with cgutils.for_range_slice(builder, first, last, _I64(1)) as (entry, _):
                later = builder.add(entry, _I64(ahead))
                inside = builder.icmp_signed("<", later, final_entry)
                coming = neighbour(builder.select(inside, later, final_entry))
                for offset in {*range(0, lanes, _CACHE_LINE // (2 if halved else 4)), lanes - 1}:
                    _prefetch(builder, builder.gep(coming, [_I64(offset)]))
                term = values_at(neighbour(entry))
                if weighted:
                    weight = builder.load(builder.gep(weights.data, [entry]))
                    single = builder.insert_element(vector(None), weight, _I32(0))
                    spread = builder.shuffle_vector(single, single, ir.VectorType(_I32, lanes)(None))
                    term = builder.fmul(term, spread, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)

        with builder.if_else(builder.icmp_signed(">", weights.nitems, _I64(0))) as (weighted, plain):
            with weighted:
                add_up(weighted=True)
            with plain:
                add_up(weighted=False)
        builder.store(builder.load(total), builder.bitcast(address(out, row), vector.as_pointer()), align=4)

    def declare(
        typing: Any,
        indices: Any,
        weights: Any,
        first: Any,
        last: Any,
        block: Any,
        column: Any,
        out: Any,
        row: Any,
    ) -> Any:
        whole = types.int64
        return types.void(indices, weights, whole, whole, block, whole, out, whole), generate

    return intrinsic(declare)
