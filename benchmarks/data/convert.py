"""Make the panel's graphs or the tasks from their sources. docs/benchmark-data.md lists those.

    python -m benchmarks.data.convert {panel,tasks} SOURCES DATA [NAME ...]

The files for a name are in SOURCES/panel/NAME or SOURCES/tasks/NAME. What DATA already has is left alone.
"""

import argparse
from pathlib import Path

from benchmarks.data import panel_sources, task_sources

COLLECTIONS = {"panel": panel_sources, "tasks": task_sources}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("collection", choices=COLLECTIONS)
    parser.add_argument("sources", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", help="all by default")
    options = parser.parse_args()
    collection, folder = COLLECTIONS[options.collection], options.data / options.collection
    if unknown := set(options.names) - set(collection.CONVERTERS):
        parser.error(f"no converter for {', '.join(sorted(unknown))}")
    folder.mkdir(parents=True, exist_ok=True)
    for name in options.names or sorted(collection.CONVERTERS):
        if (folder / f"{name}.npz").exists() or (folder / name / "task.json").exists():
            print(f"{name}: already there")
            continue
        try:
            collection.convert(name, options.sources / options.collection / name, folder)
            print(f"{name}: converted")
        except OSError as error:
            print(f"{name}: not converted. {error}")


if __name__ == "__main__":
    main()
