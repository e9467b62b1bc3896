"""featuretools' deep feature synthesis and five LightGBM folds. It is told the keys.

    python -m benchmarks.peers.deep_features TASK_FOLDER

It prints the seconds and the points of the task's first run as JSON, for speed/databases.py.
"""

import json
import sys
import warnings
from pathlib import Path

import featuretools as ft
import pandas as pd

from benchmarks.data.tasks import Task
from benchmarks.harness import timed
from benchmarks.peers.boosting import boosted_quickly

MOST_INDICATORS = 25
# Only primitives that pandas computes for all groups at once. The default ones run Python for each group.
SETTINGS = {
    "f1-top3": {
        "max_depth": 2,
        "agg_primitives": ["count", "mean", "min", "max"],
        "training_window": "365 days",
    },
    "dblp-authors": {"max_depth": 3, "agg_primitives": ["count", "mean"]},
}


def _links(task):
    return [(*key.split("."), parent) for key, parent in task.keys.items()]


def _dates(task, tables):
    """When each dated table's rows become known. A row without a date has that of the row it points to."""
    dates = {}
    for name, column in (key.split(".") for key in task.time or ()):
        # A cutoff includes its own moment, which only the row to predict may use.
        dates[name] = pd.to_datetime(tables[name].pop(column)) + pd.Timedelta(seconds=int(name != task.table))
    return {
        child: tables[child][column].map(dates[parent].set_axis(tables[parent].iloc[:, 0]))
        for child, column, parent in _links(task)
        if parent in dates
    } | dates


def _with_indicators(table):
    """Indicators for the text columns with few values, so that their means are shares."""
    words = table.select_dtypes("object")
    few = words.columns[words.nunique() <= MOST_INDICATORS]
    return pd.get_dummies(table.drop(columns=words.columns.difference(few)), columns=few, dtype=float)


def features(task):
    """A row for each id of the table to predict, as of its time."""
    tables, entities = task.tables(), ft.EntitySet()
    dates, ids = _dates(task, tables), tables[task.table].iloc[:, 0]
    for name, table in tables.items():
        has_id = f"{name}.{table.columns[0]}" not in task.keys
        entities.add_dataframe(
            _with_indicators(table).assign(**{"known": dates[name]} if name in dates else {}),
            name,
            index=table.columns[0] if has_id else "row",
            make_index=not has_id,
            time_index="known" if name in dates else None,
        )
    for child, column, parent in _links(task):
        entities.add_relationship(parent, tables[parent].columns[0], child, column)
    matrix, _ = ft.dfs(
        entityset=entities,
        target_dataframe_name=task.table,
        cutoff_time=pd.DataFrame({"instance_id": ids, "time": dates[task.table]}) if dates else None,
        trans_primitives=[],
        **SETTINGS[task.name],
    )
    return matrix.select_dtypes("number").astype(float).rename(index=str)


def answers(task, given):
    frame = features(task)
    numbered = frame.set_axis(range(frame.shape[1]), axis=1)  # LightGBM refuses some of the names
    return task.ask(
        lambda rows, targets: boosted_quickly(task.kind, numbered, rows, targets), frame.index, given
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # featuretools repeats pandas' deprecations for every cutoff
    task = Task.load(Path(sys.argv[1]))
    given, tested = task.runs()[0]
    found, seconds = timed(lambda: answers(task, given))
    print(json.dumps([seconds, task.points(tested, found.loc[tested.index])]))
