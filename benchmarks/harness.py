"""What the benchmarks share: data, clocks and tables.

The real data sets are not part of the project. ``NODEWISE_DATA`` names their folder, whose layout
is in docs/benchmarks.md.
"""

import multiprocessing
import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd

DATA = Path(os.environ.get("NODEWISE_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
RESULTS = Path(__file__).parent / "results"


def data_folder(name):
    """One of the data's folders. Stops the script if it is not there."""
    if not (DATA / name).is_dir():
        sys.exit(f"This needs the data in {DATA / name}. Set NODEWISE_DATA; see docs/benchmarks.md.")
    return DATA / name


def timed(work, repeats=1, clock=time.perf_counter):
    """The result of ``work()`` and its shortest time in seconds."""
    times = []
    for _ in range(repeats):
        start = clock()
        result = work()
        times.append(clock() - start)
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


def print_frame(frame):
    """Print a data frame as a Markdown table, to one decimal."""
    cells = frame.map(lambda cell: f"{cell:.1f}" if isinstance(cell, float) else cell, na_action="ignore")
    print_table(cells.astype(object).fillna("").to_dict("records"))


def print_leads(frame, peer):
    """Print a frame with the lead of its column "nodewise" over the column ``peer``."""
    leads = frame["nodewise"] - frame[peer]
    print_frame(frame.assign(lead=leads))
    if leads.notna().any():
        print(f"Mean lead {leads.mean():+.2f}, least {leads.min():+.1f}; behind on {(leads < 0).sum()}.\n")


def print_peers(rows, keys):
    """Print a ``peers.csv``, from the peers' scores by ``keys``. The best peer is picked in hindsight."""
    scores = pd.DataFrame(rows).T.rename_axis(keys)
    best = pd.DataFrame({"best": scores.max(axis=1), "best_peer": scores.idxmax(axis=1)})
    best.join(scores).to_csv(sys.stdout, float_format="%.1f")


def best_peers(folder):
    """Each case and its best peer, from the ``peers.csv`` of "panel" or "tasks". No rows if there is none."""
    path = data_folder(folder) / "peers.csv"
    columns = [*(["graph", "split"] if folder == "panel" else ["task"]), "best", "best_peer"]
    return (
        pd.read_csv(path)[columns] if path.exists() else pd.DataFrame(columns=columns).astype({"best": float})
    )


def run_parts(parts, on_request=()):
    """Run the functions that the command line names, or else all of ``parts``. Returns their results."""
    known = {part.__name__: part for part in (*parts, *on_request)}
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"No such part: {', '.join(unknown)}. Choose from {', '.join(known)}.")
    return [part() for part in [known[name] for name in sys.argv[1:]] or parts]
