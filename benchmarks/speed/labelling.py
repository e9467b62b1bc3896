"""The labelling page: time from a key press to the next node, and labels lost to ``kill -9``.

python -m benchmarks.speed.labelling [latency | kills] [--nodes N]
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import nodewise as nw
from benchmarks import harness
from benchmarks.data import graphs
from nodewise.io.store import Store
from nodewise.labelling.adviser import Settings
from nodewise.labelling.record.catalogue import Catalogue
from nodewise.labelling.server import listen, serve
from nodewise.labelling.session import Session

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))
from browsers import chromium, watched_page
from servers import kill_while_labelling

PRESSES = 200
SECONDS_BETWEEN = 0.1

# From the key's own time stamp until the frame with the next node has been drawn.
STOPWATCH = """() => {
  window.times = [];
  addEventListener("keydown", (key) => {
    const refitting = !document.querySelector("#learning").hidden;
    new MutationObserver((_, observer) => {
      observer.disconnect();
      const stop = () => times.push([performance.now() - key.timeStamp, refitting]);
      requestAnimationFrame(() => setTimeout(stop));
    }).observe(document.querySelector("#node"), { attributeFilter: ["data-node"] });
  }, true);
}"""


def facebook_pages():
    folder = harness.data_folder("files") / "facebook_pages"
    network, truth = nw.read(
        folder / "facebook_edges.csv",
        folder / "facebook_target.csv",
        target="page_type",
        features=[folder / "facebook.json"],
    )
    return network, {str(id_): name for id_, name in truth.items()}


def synthetic(nodes):
    graph = graphs.synthetic(nodes)
    return nw.Network(graph.adjacency, graph.features), dict(
        zip(map(str, range(nodes)), map(str, graph.truth), strict=True)
    )


def run_server(load, arguments, store, pipe):
    network, truth = load(*arguments)
    one_of_each = {name: id_ for id_, name in truth.items()}
    given = {id_: name for name, id_ in one_of_each.items()}
    session = Session(network, given, Store(store, "label"), Settings())
    serve(session, listen(0), lambda address: pipe.send((address, truth)), browser=False)


def latency(name, load, *arguments):
    """Replay the data set's own classes through the page."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        server = context.Process(target=run_server, args=(load, arguments, Path(folder, "labels.db"), theirs))
        server.start()
        theirs.close()
        try:
            address, truth = ours.recv()
            keys = Catalogue(sorted(set(truth.values())), ()).keys
            page = watched_page(browser)
            page.goto(address)
            page.wait_for_selector("#node")
            page.evaluate(STOPWATCH)
            for done in range(1, PRESSES + 1):
                page.keyboard.press(keys[truth[page.get_attribute("#node", "data-node")]])
                while page.evaluate("times.length") < done:
                    time.sleep(0.02)
                time.sleep(SECONDS_BETWEEN)
            times, refitting = np.array(page.evaluate("times"), float).T
            assert not page.errors, page.errors
            assert page.is_hidden("#failure"), page.inner_text("#failure")
        finally:
            server.kill()
    median, high, longest = np.percentile(times, [50, 95, 100]).round().astype(int)
    presses = {"network": name, "presses": len(times), "during a refit": int(refitting.sum())}
    return presses | {"median ms": median, "95th percentile ms": high, "longest ms": longest}


def kills(count=50):
    with tempfile.TemporaryDirectory() as folder:
        confirmed, lost, within_a_write = kill_while_labelling(Path(folder), count)
    return {"kills": count, "within a write": within_a_write, "confirmed labels": confirmed, "lost": lost}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["latency", "kills"])
    parser.add_argument("--nodes", type=int, default=1_000_000)
    options = parser.parse_args()
    if options.part != "kills":
        large = f"{options.nodes:,} nodes"
        harness.print_table(
            [latency("Facebook pages", facebook_pages), latency(large, synthetic, options.nodes)]
        )
    if options.part != "latency":
        harness.print_table([kills()])
