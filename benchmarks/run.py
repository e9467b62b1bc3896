"""``make bench``: the speed table of docs/benchmarks.md, each part in a process of its own."""

import subprocess
import sys
from pathlib import Path

SCRIPTS = (
    ("classify_speed.py",),
    ("selection_speed.py", "betweenness", "pagerank", "clustering", "lbp"),
    ("fusion_speed.py", "eigenvectors"),
)

if __name__ == "__main__":
    for script, *parts in SCRIPTS:
        subprocess.run([sys.executable, Path(__file__).with_name(script), *parts], check=True)
