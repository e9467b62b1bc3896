"""A path's aggregates: counts, means and the like of the far rows that each node reaches."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from nodewise.compute import segments
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array
from nodewise.data.columns import Role
from nodewise.io.reduce.gather import LATEST_ROWS, Gathered, Gatherer
from nodewise.io.reduce.paths import is_nested, path_name, split
from nodewise.io.reduce.plan import Aggregate, Planned
from nodewise.io.schema.clock import DAY
from nodewise.io.schema.entity import Entity, follow
from nodewise.io.tables.cells import locate

_MEAN = segments.STATISTICS.index("mean")


def aggregate(gatherer: Gatherer, planned: Planned, found: Gathered) -> Iterator[tuple[str, Array]]:
    """Each aggregate's name and its value for every node. ``found`` is what the path gathers."""
    schema, path = gatherer.schema, planned.path
    far, name = schema.entities[path[-1].end], path_name(schema, path)
    values = {a: _of_rows(gatherer, far, found, a.statistic) for a in planned.aggregates if a.column is None}
    values |= _of_cells(gatherer, far, found, [a for a in planned.aggregates if a.column is not None])
    if is_nested(path):
        near = gatherer.gather(split(path)[0])
        values = {a: _summarise(near, inner[near.rows], near.order)[:, _MEAN] for a, inner in values.items()}
    for one in planned.aggregates:
        yield _name(gatherer, one, name, far, is_nested(path), bool(len(found.times))), values[one]


def _of_rows(gatherer: Gatherer, far: Entity, found: Gathered, statistic: str) -> Array:
    if statistic == "count":
        return found.counts
    if statistic == "distinct":
        return np.asarray(np.diff(found.reach(len(far)).indptr))
    assert gatherer.clock is not None
    now = gatherer.clock.times[gatherer.schema.root]
    if statistic.startswith("within"):
        opening = now - DAY * int(statistic.split()[1])
        return np.asarray(
            found.stops - segments.first_not_before(found.times, found.starts, found.stops, opening)
        )
    rows = np.where(found.counts > 0, found.starts if statistic == "since first" else found.stops - 1, -1)
    return np.asarray((now - follow(found.times, rows, np.nan)) / (DAY if gatherer.clock.in_seconds else 1))


def _of_cells(
    gatherer: Gatherer, far: Entity, found: Gathered, wanted: list[Aggregate]
) -> dict[Aggregate, Array]:
    by_column: dict[str, dict[str | None, list[Aggregate]]] = defaultdict(lambda: defaultdict(list))
    for one in wanted:
        by_column[str(one.column)][one.value].append(one)
    order, values = found.order, {}
    for column, by_value in by_column.items():
        if None in by_value:
            numbers = far.numbers(column)
            unit = DAY if far.role(column).role == Role.DATE else 1
            statistics = _summarise(found, numbers[found.rows] / unit, order)
            for one in by_value.pop(None):
                if one.statistic == "age":
                    assert gatherer.clock is not None
                    own = follow(numbers[found.rows], np.where(found.counts > 0, found.starts, -1), np.nan)
                    age = gatherer.clock.times[gatherer.schema.root] - own
                    values[one] = age / (DAY if gatherer.clock.in_seconds else 1)
                else:
                    values[one] = _pick(statistics, one)
        if by_value:
            values |= _shares(far, column, found, order, by_value)
    return values


def _shares(
    far: Entity, column: str, found: Gathered, order: Array, by_value: dict[str | None, list[Aggregate]]
) -> dict[Aggregate, Array]:
    distinct, codes = far.numbered(column)
    places = locate(distinct, pa.array(list(by_value), pa.string()))
    # One byte a row says which of the wanted values it has, so that the rows are fetched once for all.
    held = follow(np.where(places < 0, len(by_value), places).astype(np.int8), codes)[found.rows]

    def shares(place: int) -> dict[Aggregate, Array]:
        has = np.r_[np.arange(len(by_value) + 1) == place, np.nan].astype(np.float32)
        statistics = _summarise(found, has[held], order)
        return {one: _pick(statistics, one) for one in list(by_value.values())[place]}

    return {one: share for part in in_parallel(shares, range(len(by_value))) for one, share in part.items()}


def _summarise(found: Gathered, values: Array, order: Array) -> Array:
    values = values if values.dtype == np.float32 else values.astype(np.float64, copy=False)
    return segments.summarise(values, found.times, found.starts, found.stops, order)


def _pick(statistics: Array, one: Aggregate) -> Array:
    return statistics[
        :, _MEAN if one.statistic == "value" else segments.STATISTICS.index(one.statistic)
    ].copy()


def _name(gatherer: Gatherer, one: Aggregate, path: str, far: Entity, nested: bool, timed: bool) -> str:
    unit = "days" if gatherer.clock is None or gatherer.clock.in_seconds else "time"
    word, _, detail = one.statistic.partition(" ")
    if one.column is None:
        return {
            "count": f"{'mean ' * nested}number of {path}",
            "distinct": f"number of distinct {path}" + f" in the last {LATEST_ROWS} rows" * timed,
            "since": f"{unit} since the {detail} of {path}",
            "within": f"number of {path} in the last {detail} days",
        }[word]
    subject = f"{path}.{one.column}" + ("" if one.value is None else f"={one.value}")
    mean = "mean" if one.value is None else "share"
    names = {
        "value": subject,
        "age": f"{unit} since {subject}",
        "mean": f"{mean} of {subject}",
        "recent": f"recent {mean} of {subject} (half-life {detail})",
    }
    if far.role(one.column).role == Role.DATE:
        names |= {"least": f"earliest {subject}", "greatest": f"latest {subject}"}
    return names.get(word, f"{word} of {subject}")
