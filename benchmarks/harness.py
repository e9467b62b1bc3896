"""What the benchmarks share: data, clocks and tables.

The real data sets are not part of the project. ``NODEWISE_DATA`` names their folder, whose layout
is in docs/benchmarks.md.
"""

import importlib.util
import multiprocessing
import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

DATA = Path(os.environ.get("NODEWISE_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
RESULTS = Path(__file__).parent / "results"


def _panel():
    """The loader and generator that come with the data."""
    path = DATA.parent / "tools" / "panel.py"
    if not path.exists():
        sys.exit(f"The benchmark data is not at {DATA}. Set NODEWISE_DATA; see docs/benchmarks.md.")
    if "panel" not in sys.modules:
        spec = importlib.util.spec_from_file_location("panel", path)
        sys.modules["panel"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["panel"])
    return sys.modules["panel"]


def graph(name):
    """A panel graph: ``adjacency``, ``features``, ``truth``, ``splits`` and ``labels(nodes)``."""
    return _panel().load(DATA / "panel" / f"{name}.npz")


def panel_names():
    return sorted(path.stem for path in (DATA / "panel").glob("*.npz") if "planetoid" not in path.stem)


def synthetic(nodes, **options):
    """A block model with heavy-tailed degrees, weak features and 1% labelled."""
    return _panel().synthetic(nodes, **options)


def timed(work, repeats=1):
    """The result of ``work()`` and its shortest time in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def _with_peak(function, arguments):
    result = function(*arguments)
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, ru_maxrss starts from the parent's
        return result, int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    return result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9


def isolated(function, *arguments):
    """Run a module-level function in a new process. Returns its result and the process's peak GB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, arguments).result()


def print_table(rows):
    """Print dicts with the same keys as a Markdown table."""
    lines = [list(rows[0]), ["---"] * len(rows[0])]
    lines += [
        [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row.values()] for row in rows
    ]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n", flush=True)


def run_parts(parts, on_request=()):
    """Run the functions that the command line names, or else all of ``parts``."""
    known = {part.__name__: part for part in (*parts, *on_request)}
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"No such part: {', '.join(unknown)}. Choose from {', '.join(known)}.")
    for part in [known[name] for name in sys.argv[1:]] or parts:
        part()
