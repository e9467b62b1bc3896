"""The points of six peers on the tasks: the ``peers.csv`` of the tasks' folder.

python -m benchmarks.peers.tasks [TASK or FAMILY ...] > peers.csv

A peer is made from a task's tables. It is then a function from the given rows and their targets, a column
for each class or tag, to an answer for every row. It is None where it does not apply.
"""

import logging
import sys

import lightgbm as lgb
import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse.linalg import eigsh
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler, normalize, scale
from sklearn.utils.extmath import randomized_svd
from tqdm import tqdm

from benchmarks.data.tasks import tasks
from benchmarks.harness import print_peers
from benchmarks.peers.boosting import FOLDS, boosted
from benchmarks.peers.by_hand import Tables


def regularised(kind, matrix, rows, targets):
    if kind == "number":
        return RidgeCV(np.logspace(-2, 3, 11)).fit(matrix[rows], targets[:, 0]).predict(matrix)[:, None]
    model = LogisticRegression(max_iter=2000)
    if kind == "tags":
        return OneVsRestClassifier(model).fit(matrix[rows], targets).predict_proba(matrix)
    return model.fit(matrix[rows], targets.argmax(axis=1)).predict_proba(matrix)


def _own_columns(tables):
    columns = tables.tables[tables.task.table].iloc[:, 1:]
    return columns.astype(dict.fromkeys(columns.select_dtypes("str"), "category"))


def _labels_out_of_fold(tables, rows, targets):
    means = tables.neighbours_means(targets, rows)
    for fitted, held in FOLDS.split(rows):
        means[rows[held]] = tables.neighbours_means(targets[fitted], rows[fitted])[rows[held]]
    return means


def lightgbm(tables, boost=boosted):
    """The table's own columns."""
    if (frame := _own_columns(tables)).shape[1]:
        return lambda rows, targets: boost(tables.task.kind, frame, rows, targets)
    return None


def lightgbm_graph(tables):
    """Those, aggregates along every key, and the neighbours' labels."""
    own, aggregates = _own_columns(tables), tables.aggregates()

    def predict(rows, targets):
        built = pd.DataFrame(np.c_[aggregates, _labels_out_of_fold(tables, rows, targets)])
        return boosted(tables.task.kind, own.join(built.add_prefix("built")), rows, targets)

    return predict if tables.paths else None


def linear(tables):
    """Ridge or logistic regression on those, and on TF-IDF of terms and linked rows."""
    numbers, terms = np.c_[tables.numbers(tables.task.table), tables.aggregates()], tables.terms()

    def predict(rows, targets):
        dense = np.c_[numbers, _labels_out_of_fold(tables, rows, targets)]
        dense = StandardScaler().fit_transform(SimpleImputer(keep_empty_features=True).fit_transform(dense))
        matrix = sp.hstack([dense, terms], format="csr") if terms.shape[1] else dense
        return regularised(tables.task.kind, matrix, rows, targets)

    return predict


def netmf(tables, window=10, rank=256, width=128):
    """The same on NetMF's embedding (Qiu et al., "Network embedding as matrix factorization")."""
    if (links := tables.adjacency) is None or tables.task.family == "text":
        return None
    root = sp.diags_array(np.maximum(links.sum(axis=1), 1) ** -0.5)
    values, vectors = eigsh(root @ links @ root, rank, which="LA", v0=np.ones(links.shape[0], np.float32))
    walks = np.mean([values**step for step in range(1, window + 1)], axis=0).clip(0)
    factor = root @ vectors * np.sqrt(links.sum() * walks)
    left, strengths, _ = randomized_svd(np.log((factor @ factor.T).clip(1)), width, random_state=0)
    return lambda rows, targets: regularised(tables.task.kind, left * np.sqrt(strengths), rows, targets)


def minilm(tables):
    """The same on MiniLM's vectors of the text, averaged over two steps."""
    if tables.task.family != "text":
        return None
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    own = model.encode(tables.texts(tables.task.table).tolist())
    vectors = normalize(own + tables.step(own + tables.step(own)))
    return lambda rows, targets: regularised(tables.task.kind, scale(vectors), rows, targets)


def propagation(tables):
    """The mean of the labels that short random walks reach, or of all labels where they reach none."""

    def predict(rows, targets):
        spread = given = np.zeros((len(tables.ids), 1 + targets.shape[1]))
        given[rows] = np.c_[np.ones(len(rows)), targets]
        for _ in range(30):
            spread = given + 0.8 * tables.step(spread)
        return (spread[:, 1:] + 1e-9 * targets.mean(axis=0)) / (spread[:, :1] + 1e-9)

    return predict if tables.paths and not tables.task.time else None


def points(task):
    tables, means = Tables(task), {}
    for peer in (lightgbm, lightgbm_graph, linear, netmf, minilm, propagation):
        if predict := peer(tables):
            means[peer.__name__] = np.mean(
                [
                    task.points(tested, task.ask(predict, tables.ids, given).loc[tested.index])
                    for given, tested in task.runs()
                ]
            )
    return means


if __name__ == "__main__":
    lgb.register_logger(logging.getLogger("lightgbm"))  # or its remarks would land in the CSV
    print_peers(
        {(task.name, task.family): points(task) for task in tqdm(tasks(sys.argv[1:]), disable=None)},
        ["task", "family"],
    )
