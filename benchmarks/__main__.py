"""``make bench``: the speed tables of docs/benchmarks.md, each script in a process of its own."""

import subprocess
import sys

from benchmarks.harness import DATA

SYNTHETIC = {
    "speed.everyday": [],
    "speed.classify": ["kernels", "commute_time", "million"],
    "speed.selection": ["pagerank", "clustering"],
    "speed.targets": ["million"],
    "speed.databases": ["million"],
    "speed.models": ["million"],
    "speed.insight": [],
    "speed.graphml": [],
    "speed.cluster": ["local", "scaling"],
}
REAL = {
    "speed.classify": ["panel", "command_line"],
    "speed.selection": ["betweenness", "lbp"],
    "speed.targets": ["plain_tables", "blogcatalog"],
    "speed.databases": ["featuretools", "graphsage"],
    "speed.models": ["node2vec"],
    "speed.text": [],
    "speed.libraries": [],
}


def run(scripts):
    for script, parts in scripts.items():
        subprocess.run([sys.executable, "-m", f"benchmarks.{script}", *parts], check=True)


if __name__ == "__main__":
    run(SYNTHETIC)
    if (DATA / "panel").is_dir():
        run(REAL)
    else:
        print(f"The real networks are not in {DATA}, so that was the synthetic part. See docs/benchmarks.md.")
