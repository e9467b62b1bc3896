"""Each hand-written piece beside the library that could replace it. Name parts to run only those.

Times are CPU seconds, the least of runs that take turns, so a busy machine matters little.
"""

import contextlib
import functools
import hashlib
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from unittest.mock import patch

import cloudpickle
import joblib
import numpy as np
from joblib.externals import loky
from scipy.sparse.linalg import LinearOperator, eigsh, lobpcg
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

import nodewise as nw
from benchmarks.data.graphs import graph, synthetic
from benchmarks.harness import print_table, run_parts, timed
from nodewise.compute.linalg.eigenpairs import leading_eigenpairs
from nodewise.compute.linalg.groups import Groups
from nodewise.compute.rows.threads import serial
from nodewise.evaluation import runner
from nodewise.evaluation.fingerprint import fingerprint
from nodewise.methods.published.collective import local_model
from nodewise.methods.published.fusion.support_vectors import TOLERANCE, Tournament
from nodewise.views import embeddings
from nodewise.views.components import components

PATIENCE = 8
"""An eigensolver is stopped once it has taken this many times as long as ours."""


def in_turns(*works, rounds=2):
    """The result and least CPU time of each work, on one thread."""
    with serial(), threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        runs = [[timed(work, clock=time.process_time) for work in works] for _ in range(rounds)]
    return [min(side, key=lambda run: run[1]) for side in zip(*runs, strict=True)]


def _eigensolvers_on(network, embedding, count, tolerance):
    linked = np.flatnonzero(np.diff(network.links.indptr))
    groups, size = Groups(components(network)[linked]), len(linked)
    apply = embedding.operator(network.links[linked][:, linked], groups)
    [((values, vectors), ours)] = in_turns(
        lambda: leading_eigenpairs(apply, groups.centre, size, count, tolerance)
    )
    # The libraries are told where the wanted eigenvalues end. The shift lifts them above the
    # projected-out zeros, and makes ARPACK's relative test no stricter than ours.
    last = abs(values[-1])
    shift = np.float32(2 * last * (values[-1] < 0))

    def operator():
        deadline = time.process_time() + PATIENCE * ours

        def multiply(block):
            if time.process_time() > deadline:
                raise TimeoutError
            block = groups.centre(np.array(block.reshape(size, -1), np.float32, order="C"))
            return apply(block) + shift * block

        return LinearOperator((size, size), multiply, matmat=multiply, dtype=np.float32)

    def with_eigsh():
        with contextlib.suppress(TimeoutError), patch.object(embeddings, "product", lambda a, b: a @ b):
            return eigsh(operator(), count, which="LA", tol=tolerance, v0=start[:, 0])[1]

    def with_lobpcg():
        with contextlib.suppress(TimeoutError):
            return lobpcg(operator(), start.copy(), tol=tolerance * last, maxiter=10_000)[1]

    def checked(vectors):
        """The worst relative residual, and how many eigenvalues lie clearly beyond the last wanted one."""
        vectors = np.ascontiguousarray(vectors, np.float32)
        image = apply(vectors)
        found = np.sum(image * vectors, axis=0)
        residuals = np.linalg.norm(image - found * vectors, axis=0) / np.maximum(np.abs(found), last)
        wrong = np.count_nonzero(found < values[-1] - 2 * tolerance * last)
        return f"{residuals.max():.0e}" + f", {wrong} wrong" * bool(wrong)

    start = groups.centre(np.random.default_rng(0).standard_normal((size, count), np.float32))
    row = {"nodewise s": ours, "residual": checked(vectors)}
    for name, (found, seconds) in zip(
        ("eigsh", "lobpcg"), in_turns(with_eigsh, with_lobpcg, rounds=1), strict=True
    ):
        row[name] = f"over {PATIENCE}x" if found is None else f"{seconds / ours:.2f}x ({checked(found)})"
    return row


def eigensolver(count=64, tolerance=1e-2):
    """SciPy's time as a multiple of ours, in float32, at the tolerance that the SVMs ask for."""
    kinds = nw.methods.Moran(), nw.methods.Geary(), nw.methods.LocalPCA(), nw.methods.BagOfPathsModularity()
    for data in (*map(graph, ("cora", "lastfm", "photo")), synthetic(20_000)):
        network = nw.Network(data.adjacency)
        print_table(
            [
                {data.name: type(kind).__name__} | _eigensolvers_on(network, kind, count, tolerance)
                for kind in kinds
            ]
        )


def _replacing(piece, library, data, method):
    """A whole ``classify`` with and without the replacement, on a network that has its views."""
    nodes, tested = data.runs("many" if "many" in data.splits else "few")[0]
    network, labels = data.network(), data.labels(nodes)

    def ours():
        return data.accuracy(nw.classify(network, labels, method).labels, tested)

    ours()
    (our_score, our_time), (their_score, their_time) = in_turns(ours, piece(ours))
    return {
        "classify": f"`{method}`, {data.name}",
        "nodewise s": our_time,
        f"{library} s": their_time,
        "times faster": their_time / our_time,
        "accuracy": f"{our_score:.1f}, {their_score:.1f}",
    }


def forest():
    piece = patch.object(local_model, "FlatForest", lambda fitted: fitted.set_params(n_jobs=1).predict_proba)
    networks = graph("cora"), graph("lastfm"), synthetic(100_000)
    print_table([_replacing(piece, "predict_proba", data, "ica") for data in networks])


def _liblinear_weights(tournament, design, costs):
    matrix, problems = design.matrix().astype(float), []
    for start, stop, first, last in tournament.contests:
        rows = np.union1d(np.arange(start, stop), np.arange(first, last))
        problems.append((matrix[rows], (start <= rows) & (rows < stop)))
    for cost in costs:
        models = [LinearSVC(C=cost, tol=TOLERANCE).fit(*problem) for problem in problems]
        yield np.float32([m.coef_[0] for m in models]).T, np.float32([m.intercept_[0] for m in models])


def svm():
    piece = patch.object(Tournament, "weights", _liblinear_weights)
    cases = [("cora", "svm-x"), ("pubmed", "svm-x"), ("facebook_pages", "svm-x"), ("lastfm", "svm-m-a")]
    print_table([_replacing(piece, "LinearSVC", graph(name), method) for name, method in cases])


DIGESTS = {
    "nodewise": fingerprint,
    "joblib.hash": joblib.hash,
    "cloudpickle": lambda thing: hashlib.sha256(cloudpickle.dumps(thing)).hexdigest(),
}


def _digests_in_new_session(folder, imported, answer):
    source = f"class Own:\n    def fit(self):\n        return {answer}\n"
    (folder / "own.py").write_text(source)
    script = "from own import Own" if imported else source
    script += f"\nfrom {__spec__.name} import DIGESTS\nprint(*(digest(Own()) for digest in DIGESTS.values()))"
    path = os.pathsep.join([str(folder), *sys.path])
    command = [sys.executable, "-B", "-c", script]
    return np.array(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": path}).split())


def fingerprints():
    """A digest that misses an edit resumes with stale results, and one that varies never resumes."""
    checks = {}
    with tempfile.TemporaryDirectory() as folder:
        for place, imported in (("a script", False), ("a module", True)):
            first, again, edited = (_digests_in_new_session(Path(folder), imported, n) for n in (1, 1, 2))
            checks[f"a method in {place} is recognised in a new session"] = first == again
            checks[f"an edit to a method in {place} is noticed"] = first != edited
    print_table([{"": check} | dict(zip(DIGESTS, held, strict=True)) for check, held in checks.items()])


def _with_joblib(work, shared, waiting, journal):
    jobs = (joblib.delayed(runner._run)((work, shared), task) for _, task in waiting)
    for (key, _), result in zip(waiting, joblib.Parallel(-1, return_as="generator")(jobs), strict=True):
        yield journal.record(key, result)
    loky.get_reusable_executor().shutdown()


def _with_loky(work, shared, waiting, journal):
    """Each process gets the data once, and so keeps its views."""
    parcel = cloudpickle.dumps((work, shared))
    with loky.ProcessPoolExecutor(initializer=runner._receive, initargs=[parcel]) as pool:
        results = pool.map(runner._run_received, [task for _, task in waiting])
        for (key, _), result in zip(waiting, results, strict=True):
            yield journal.record(key, result)


def _cpu_seconds_with_children():
    return sum(os.times()[:4])


def processes():
    """CPU and clock seconds of ``compare``, on all cores."""
    data, rows = graph("cora"), []
    runners = {"nodewise": runner._on_this_machine, "joblib": _with_joblib, "loky": _with_loky}
    jobs = {"5 runs": (["svm-x"], 1), "30 runs": (["auto", "svm-l-ax", "svm-bopm-a"], 2)}

    def compare(steps, methods, runs):
        with patch.object(runner, "_on_this_machine", steps):
            nw.compare(data.network(), data.labels(range(len(data.truth))), methods, runs=runs)

    def seconds(*arguments):
        before = _cpu_seconds_with_children()
        clock = timed(functools.partial(compare, *arguments))[1]
        return _cpu_seconds_with_children() - before, clock

    for name, job in jobs.items():
        least = np.min([[seconds(steps, *job) for steps in runners.values()] for _ in range(2)], axis=0)
        cells = (f"{cpu:.1f}, {clock:.1f}" for cpu, clock in least)
        rows.append({"compare on Cora": name} | dict(zip(runners, cells, strict=True)))
    print_table(rows)


if __name__ == "__main__":
    run_parts([eigensolver, forest, svm, fingerprints, processes])
