"""Plain tables, tags and numbers beside their peers.

python -m benchmarks.speed.targets [plain_tables] [blogcatalog] [million]
"""

from functools import partial

from benchmarks.data.tasks import tasks
from benchmarks.harness import print_table, run_parts
from benchmarks.speed.at_scale import Classes, Number, Tags, at_scale, print_beside_first
from benchmarks.speed.classify import MILLION
from benchmarks.speed.side_by_side import beside, measure_peer


def plain_tables():
    from benchmarks.peers.boosting import boosted_quickly
    from benchmarks.peers.tasks import lightgbm

    peer, plain = partial(lightgbm, boost=boosted_quickly), [t for t in tasks(["columns"]) if not t.keys]
    print_table([beside(task, "five LightGBM folds", *measure_peer(task, peer)) for task in plain])


def blogcatalog():
    from benchmarks.peers.tasks import netmf

    (task,) = tasks(["blogcatalog"])
    print_table([beside(task, "NetMF, logistic regression", *measure_peer(task, netmf))])


def million(size=MILLION):
    print_beside_first([at_scale(target, size) for target in (Classes(), Number(), Tags())])


if __name__ == "__main__":
    run_parts([plain_tables, blogcatalog, million])
