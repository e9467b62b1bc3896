"""Embedding titles, beside sentence-transformers with the same model on the same cores.

    python -m benchmarks.speed.text [TEXTS]

The accuracy is that of logistic regression on the vectors, in five folds. Loading a model is not timed.
"""

import os
import sys
import tempfile
import time

from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from benchmarks.harness import print_table, timed
from benchmarks.scores.text import NAMES, load
from benchmarks.speed.classify import row
from nodewise.data.columns import Role, sample_rows
from nodewise.text.model import TextModel


def compare(name, count, peer, model):
    network, truth = load(name, text_model=False)
    (column,), rows = network.features.named(Role.TEXT), sample_rows(len(network), count)
    texts = network.features.table[column].iloc[rows].drop_duplicates()
    classes, texts = truth.iloc[texts.index], texts.tolist()
    seconds, cpu, points = [], [], []
    for embed in (peer.encode, model.embed):
        embed(["to load the model"])
        start = time.process_time()
        vectors, took = timed(lambda: embed(texts))  # noqa: B023
        seconds.append(took)
        cpu.append(time.process_time() - start)
        points.append(f"{100 * cross_val_score(LogisticRegression(), vectors, classes).mean():.1f}")
    more = {"by CPU time": cpu[0] / cpu[1], "from the cache, s": timed(lambda: model.embed(texts))[1]}
    more |= {"peer accuracy": points[0], "our accuracy": points[1]}
    return row(f"{name}, {len(texts):,} texts", "sentence-transformers", *seconds, **more)


def main(count):
    peer, model = (
        SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu"),
        TextModel.of(True),
    )
    with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
        print_table([compare(name, count, peer, model) for name in NAMES])


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5000)
