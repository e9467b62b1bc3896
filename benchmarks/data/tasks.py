"""A task is a folder: tables in ``data/``, what to do in ``task.json``, labels in ``truth.csv.gz``."""

import json
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score, r2_score, roc_auc_score

from benchmarks.harness import data_folder


@dataclass
class Task:
    folder: Path
    family: str
    """columns, numbers, tags, tables, time or text."""
    kind: str
    """class, tags or number."""
    metric: str
    table: str
    """The table to predict. Its first column holds the ids."""
    keys: dict[str, str] = field(default_factory=dict)
    """The table that each foreign key points to. Only the peers are told."""
    time: list[str] | None = None

    @property
    def name(self):
        return self.folder.name

    def tables(self):
        paths = sorted((self.folder / "data").iterdir())
        return {path.name.partition(".")[0]: pd.read_csv(path) for path in paths}

    def runs(self):
        """Each run's given labels and test labels, by id. Ids, classes and tags are text."""
        roles = pd.read_csv(self.folder / "truth.csv.gz", dtype=str).set_index("id")
        truth = roles.pop("truth")
        if self.kind != "class":
            truth = truth.str.split(";") if self.kind == "tags" else truth.astype(float)
        return [(truth[role == "train"], truth[role == "test"]) for _, role in roles.items()]

    def ask(self, predict, ids, given):
        """A peer's answers by id. ``predict`` takes the given rows and a column for each class or tag."""
        targets = given.to_frame() if self.kind == "number" else indicators(given)
        answers = predict(ids.get_indexer(targets.index), targets.to_numpy(float))
        return pd.DataFrame(answers, ids, targets.columns)

    def points(self, truth, answers):
        """The metric times 100. ``answers`` are numbers, or a frame of probabilities by class or tag."""
        return 100 * METRICS[self.metric](truth, answers)

    def save(self, tables, truth, roles):
        """``roles`` has a row a run, with "train", "test" or "" for each id of ``truth``."""
        (self.folder / "data").mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            table.to_csv(self.folder / "data" / f"{name}.csv.gz", index=False)
        runs = pd.DataFrame(np.transpose(roles), truth.index).add_prefix("run")
        runs.insert(0, "truth", truth)
        runs.to_csv(self.folder / "truth.csv.gz", index_label="id")
        settings = {
            key: value for key, value in asdict(self).items() if key != "folder" and value is not None
        }
        (self.folder / "task.json").write_text(json.dumps(settings, indent=1))

    @staticmethod
    def load(folder):
        return Task(folder, **json.loads((folder / "task.json").read_text()))


def tasks(names=()):
    """The tasks with one of these names or families, or else all."""
    found = [Task.load(path.parent) for path in sorted(data_folder("tasks").glob("*/task.json"))]
    if unknown := set(names).difference(*((task.name, task.family) for task in found)):
        sys.exit(f"No such task or family: {', '.join(sorted(unknown))}.")
    return [task for task in found if not names or task.name in names or task.family in names]


def indicators(truth):
    """A column for each class or tag that occurs, which says where it does."""
    return pd.get_dummies(truth.explode()).groupby(level=0, sort=False).any()


def _micro_f1(truth, chosen):
    """Tags that were never offered count as not found."""
    actual = indicators(truth)
    hits = (actual.reindex(columns=chosen.columns, fill_value=False).to_numpy() & chosen.to_numpy()).sum()
    return 2 * hits / (actual.sum(axis=None) + chosen.sum(axis=None))


def _f1_of_likely_tags(truth, answers):
    """A node gets the tags that are more likely than not, and at least one."""
    return _micro_f1(truth, answers.gt(0.5) | answers.eq(answers.max(axis=1), axis=0))


def _f1_of_top_tags(truth, answers):
    """A node gets as many tags as it has, as in the papers on embeddings."""
    chosen = rankdata(-answers, "ordinal", axis=1) <= truth.str.len().to_numpy()[:, None]
    return _micro_f1(truth, pd.DataFrame(chosen, columns=answers.columns))


def _mean_average_precision(truth, answers):
    actual = indicators(truth)
    return np.mean([average_precision_score(actual[tag], answers[tag]) for tag in answers if tag in actual])


METRICS = {
    "r2": r2_score,
    "accuracy": lambda truth, answers: np.mean(answers.idxmax(axis=1).to_numpy() == truth.to_numpy()),
    "auc": lambda truth, answers: roc_auc_score(truth == "1", answers["1"]),
    "ap": lambda truth, answers: average_precision_score(truth == "1", answers["1"]),
    "micro-f1": _f1_of_likely_tags,
    "top-f1": _f1_of_top_tags,
    "macro-ap": _mean_average_precision,
}
