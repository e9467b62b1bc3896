"""Accuracy on three data sets, read from their publishers' files with all but 1,000 labels blanked.

python -m benchmarks.scores.published_files
"""

import tempfile
from pathlib import Path

import pandas as pd

import nodewise as nw
from benchmarks.harness import data_folder, print_table

LABELS = 1000


def blanked(table, id_column, target, path):
    """Save the table with most of its target emptied, and return the whole target by id."""
    kept = table[table[target] != ""].sample(LABELS, random_state=0).index
    table.assign(**{target: table[target].where(table.index.isin(kept), "")}).to_csv(path, index=False)
    return table.set_index(id_column)[target]


def text_table(name, **options):
    return pd.read_csv(data_folder("files") / name, dtype=str, keep_default_na=False, **options)


def dblp(path):
    truth = blanked(text_table("dblp/dblp_label.txt", sep=" ", names=["id", "label"]), "id", "label", path)
    return truth, nw.read(
        data_folder("files") / "dblp/dblp_adjlist.txt",
        data_folder("files") / "dblp/dblp_docs.txt",
        labels=path,
    )


def facebook_pages(path):
    truth = blanked(text_table("facebook_pages/facebook_target.csv"), "id", "page_type", path)
    folder = data_folder("files") / "facebook_pages"
    return truth, nw.read(folder / "facebook_edges.csv", path, "page_type", features=folder / "facebook.json")


def air_routes(path):
    truth = blanked(text_table("air_routes/air-routes-latest-nodes.csv"), "~id", "country:string", path)
    edges = data_folder("files") / "air_routes/air-routes-latest-edges.csv"
    return truth, nw.read(edges, path, "country", edges_where="label=route", only="type=airport", ignore="*")


def main():
    rows = []
    for case in (dblp, facebook_pages, air_routes):
        with tempfile.TemporaryDirectory() as folder:
            truth, (network, labels) = case(Path(folder, "blanked.csv"))
        predicted = nw.classify(network, labels).to_frame().query("source != 'given'")
        accuracy = (predicted["label"].to_numpy() == truth[predicted["id"]].to_numpy()).mean()
        rows.append(
            {"data": case.__name__, "predicted": f"{len(predicted):,}", "accuracy": f"{accuracy:.1%}"}
        )
    print_table(rows)


if __name__ == "__main__":
    main()
