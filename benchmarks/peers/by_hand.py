"""The features that a skilled user would build by hand from a task's tables, for its peers."""

from functools import cached_property

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.preprocessing import normalize

from benchmarks.data.graphs import simple_graph

MOST_STEPS, MOST_CATEGORIES = 3, 60
HALF_LIVES = (30, 120, 500)
"""In days."""


def membership(codes, width=None):
    """A matrix with a 1 in each row at its code, unless that is -1."""
    rows = np.flatnonzero(codes >= 0)
    return sp.csr_array((np.ones(len(rows)), (rows, codes[rows])), (len(codes), width or codes.max() + 1))


class Tables:
    """A task's tables, seen from the rows to predict."""

    def __init__(self, task):
        self.task, self.tables = task, task.tables()
        self.ids = pd.Index(self.tables[task.table].iloc[:, 0]).astype(str)
        self.keys = {}
        """For each key, its table, the table that it points to, and the matrix between their rows."""
        for name, table in list(self.tables.items()):
            for column in table:
                self._add_key(name, column)
        self.days = self._days()
        self.adjacency = None
        if "edges" in self.tables:
            ends = (self.keys[f"edges.{end}"][2].indices for end in ("source", "target"))
            self.adjacency = simple_graph(*ends, len(self.ids))

    @cached_property
    def paths(self):
        """Each path's last table, if it has one, and which of its rows each row to predict reaches."""
        return list(self._graph_paths() if "edges" in self.tables else self._key_paths())

    def _add_key(self, name, column):
        key, values = f"{name}.{column}", self.tables[name][column]
        if parent := self.task.keys.get(key):
            ids = pd.Index(self.tables[parent].iloc[:, 0])
            self.keys[key] = name, parent, membership(ids.get_indexer(values), len(ids))
        elif column.endswith(("_id", "_name")) and values.duplicated().any() and self.task.family != "text":
            codes, shared = pd.factorize(values)  # the rows of a table that was never written down
            self.tables[key], self.keys[key] = pd.DataFrame({"id": shared}), (name, key, membership(codes))

    def _days(self):
        """When each dated table's rows happened. A row without a date has that of the row it points to."""
        days = {}
        for name, column in (key.split(".") for key in self.task.time or ()):
            days[name] = np.array(self.tables[name].pop(column), "datetime64[D]").astype(float)
        return {
            child: link @ days[parent] for child, parent, link in self.keys.values() if parent in days
        } | days

    def _graph_paths(self):
        step = normalize(self.adjacency, "l1")
        yield self.task.table, self.adjacency
        yield self.task.table, step @ step
        source, target = (self.keys[f"edges.{end}"][2] for end in ("source", "target"))
        if "type" in self.tables["edges"]:
            for rows in self.tables["edges"].groupby("type").indices.values():
                typed = source[rows].T @ target[rows]
                yield from ((None, sp.csr_array(reach)) for reach in (typed, typed.T))

    def _key_paths(self):
        ends = [(self.task.table, sp.eye_array(len(self.ids), format="csr"), None)]
        for _ in range(MOST_STEPS):
            ends = [
                (there, self._aged(reach @ step, there), key)
                for name, reach, came_by in ends
                for key, (child, parent, link) in self.keys.items()
                for here, there, step in ((child, parent, link), (parent, child, link.T))
                if here == name and key != came_by
            ]
            for name, reach, _ in ends:
                yield name, reach
                if name in self.days:
                    yield from ((name, self._aged(reach, name, days)) for days in HALF_LIVES)

    def _aged(self, reach, name, half_life=np.inf):
        """Without the rows that are not yet past, and with the older ones faded."""
        if name not in self.days:
            return sp.csr_array(reach)
        entries = reach.tocoo()
        ages = self.days[self.task.table][entries.row] - self.days[name][entries.col]
        past = ages > 0
        weights = entries.data[past] * 0.5 ** (ages[past] / half_life)
        return sp.csr_array((weights, (entries.row[past], entries.col[past])), reach.shape)

    def columns(self, name):
        """A table without its ids and keys."""
        table = self.tables[name].iloc[:, 1:]
        return table[[column for column in table if f"{name}.{column}" not in self.keys]]

    def texts(self, name):
        """Each row's text: the columns with too many values to be categories."""
        words = self.columns(name).select_dtypes("str")
        words = words.loc[:, words.nunique() > MOST_CATEGORIES].fillna("")
        return words.agg(" ".join, axis=1) if words.shape[1] else None

    def numbers(self, name):
        """A table's numbers, and an indicator for each value of a column with few."""
        columns = self.columns(name)
        few = columns.loc[:, columns.nunique() <= MOST_CATEGORIES]
        parts = [columns.select_dtypes("number"), *(pd.get_dummies(few[column]) for column in few)]
        return np.hstack([part.to_numpy(float) for part in parts])

    def aggregates(self):
        """Along each path: the count, and the means of the far rows' numbers and indicators."""
        parts = [np.empty((len(self.ids), 0))]
        for name, reach in self.paths:
            parts.append(np.log1p(reach.sum(axis=1))[:, None])
            if name:
                numbers = self.numbers(name)
                parts.append(_mean(reach @ np.nan_to_num(numbers), reach @ np.isfinite(numbers)))
        return np.hstack(parts)

    def terms(self):
        """TF-IDF of the rows' own words, of the far rows' words, and of which rows they reach."""
        parts = [sp.csr_array((len(self.ids), 0))]
        for name, reach in [(self.task.table, sp.eye_array(len(self.ids))), *self.paths]:
            if name and (texts := self.texts(name)) is not None:
                parts.append(normalize(reach @ TfidfVectorizer(sublinear_tf=True).fit_transform(texts)))
        if not self.task.time:
            parts += [TfidfTransformer().fit_transform(reach) for _, reach in self.paths]
        return sp.hstack(parts, format="csr")

    def neighbours_means(self, values, rows):
        """Along each path, the mean of ``rows``' ``values`` among those linked, or that meet at its end."""
        known = np.zeros((len(self.ids), 1 + values.shape[1]))
        known[rows] = np.c_[np.ones(len(rows)), values]
        parts = [known[:, :0]]
        for name, reach in () if self.task.time else self.paths:
            sums = reach @ (known if name == self.task.table else reach.T @ known)
            parts.append(_mean(sums[:, 1:], sums[:, :1]))
        return np.hstack(parts)

    def step(self, block):
        """One step of a random walk among the rows to predict."""
        if self.adjacency is not None:
            return normalize(self.adjacency, "l1") @ block
        walks = (normalize(reach, "l1") @ (normalize(reach.T, "l1") @ block) for _, reach in self.paths)
        return sum(walks) / len(self.paths)


def _mean(sums, counts):
    return sums / np.where(counts > 0, counts, np.nan)
