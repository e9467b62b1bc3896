"""Timing a task's first run, from its files to an answer for every row."""

from benchmarks.harness import timed
from benchmarks.peers.by_hand import Tables
from benchmarks.scores.tasks import answers, read
from benchmarks.speed.classify import row

REPEATS = 2
"""The quicker counts, so that neither side pays for loading or compiling its code."""


def _measure(task, answer):
    given, tested = task.runs()[0]
    found, seconds = timed(lambda: answer(given), REPEATS)
    return seconds, task.points(tested, found.loc[tested.index])


def measure_peer(task, peer):
    """The seconds and the points of a peer like those of peers/tasks.py."""

    def answer(given):
        tables = Tables(task)
        return task.ask(peer(tables), tables.ids, given)

    return _measure(task, answer)


def beside(task, peer, their_time, their_points):
    """A table's row, with nodewise measured beside the peer's figures."""
    our_time, our_points = _measure(task, lambda given: answers(task, read(task), given.to_dict(), seed=0))
    scores = {"metric": task.metric, "peer points": f"{their_points:.1f}", "our points": f"{our_points:.1f}"}
    return row(task.name, peer, their_time, our_time) | scores
