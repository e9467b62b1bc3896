"""The tasks from their publishers' files, which docs/benchmark-data.md lists.

A converter takes its source's folder and returns ``Contents``.
"""

import csv
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

from benchmarks.data.graphs import simple_graph
from benchmarks.data.splits import fixed_roles, random_roles
from benchmarks.data.tasks import Task


class Contents(NamedTuple):
    tables: dict[str, pd.DataFrame]
    """The one to predict comes first."""
    truth: pd.Series
    roles: np.ndarray
    keys: dict[str, str]
    time: list[str] | None = None


def _plain(nodes, truth, given, runs=3):
    """One table, indexed by id."""
    truth = truth.dropna()
    return Contents(
        {"nodes": nodes.reset_index(names="id")}, truth, random_roles(len(truth), given, runs), {}
    )


def _linked(nodes, edges, truth, given, runs=3):
    """One table and an edge list, whose first two columns are its ends."""
    plain, edges = _plain(nodes, truth, given, runs), pd.DataFrame(edges)
    edges.columns = ["source", "target", *edges.columns[2:]]
    keys = {"edges.source": "nodes", "edges.target": "nodes"}
    return plain._replace(tables=plain.tables | {"edges": edges}, keys=keys)


def _each_edge_once(adjacency, ids):
    return np.asarray(ids)[np.transpose(sp.triu(adjacency, 1).nonzero())]


def _edges_among(ids, sources, targets):
    rows, columns = ids.get_indexer(sources), ids.get_indexer(targets)
    inside = (rows >= 0) & (columns >= 0)
    return _each_edge_once(simple_graph(rows[inside], columns[inside], len(ids)), ids)


def _tags(marks):
    return pd.Series([";".join(f"t{tag}" for tag in np.flatnonzero(row)) or None for row in marks])


def r_table(file, target, positive=None, *, folder):
    """At most 20,000 rows, shuffled, since their order can give the target away."""
    table = pd.read_csv(folder / file, index_col=0, keep_default_na=False, na_values=["", "NA"])
    table = table.sample(min(len(table), 20_000), random_state=0, ignore_index=True)
    truth = table.pop(target)
    return _plain(table, truth if positive is None else (truth == positive).astype(int), 0.5)


def counties(target, *, folder):
    """The figures of 2012. The election's is the Republicans' lead, as a share of the two parties' votes."""
    borders = pd.read_csv(folder / "adjacency.txt", sep="\t", header=None, encoding="latin-1")[[1, 3]]
    borders = borders.ffill().astype(int)

    def table(name, key="FIPS"):
        return pd.read_csv(folder / f"{name}.csv", index_col=key, thousands=",", encoding_errors="replace")

    people, votes = table("population"), table("election", "fips_code")
    columns = {
        "income": table("income")["MedianIncome2012"],
        "migration": people["R_NET_MIG_2012"],
        "births": people["R_birth_2012"],
        "deaths": people["R_death_2012"],
        "education": table("education")["BachelorRate2012"],
        "unemployment": table("unemployment")["Unemployment_rate_2012"],
        "election": votes.eval("(gop_2012 - dem_2012) / (gop_2012 + dem_2012)"),
    }
    nodes = pd.DataFrame({name: column.groupby(level=0).first() for name, column in columns.items()})
    nodes = nodes.reindex(np.unique(borders)).dropna(how="all")
    truth = nodes.pop(target)
    return _linked(nodes, _edges_among(nodes.index, borders[1], borders[3]), truth, 0.6)


def roads_chicago(folder):
    """A node is a road in one direction, linked to the roads that it leads into."""
    lines = (folder / "ChicagoSketch_net.tntp").read_text().splitlines()
    rows = [line.split()[:5] for line in lines if line.strip()[:1].isdigit()]
    roads = pd.DataFrame(np.array(rows, float), columns=["start", "end", "capacity", "length", "minutes"])
    turns = roads.reset_index().merge(roads.reset_index(), left_on="end", right_on="start")
    volumes = pd.read_csv(folder / "ChicagoSketch_flow.tntp", sep=r"\s+")["Volume"]
    return _linked(roads.iloc[:, 2:], turns[["index_x", "index_y"]], volumes, 0.6)


def twitch_views(folder):
    users = pd.read_csv(folder / "musae_PTBR_target.csv", index_col="new_id")
    edges = pd.read_csv(folder / "musae_PTBR_edges.csv")
    return _linked(users[["days", "mature", "partner"]], edges, np.log1p(users["views"]), 0.2)


def tagged_matlab(file, *, folder):
    arrays = scipy.io.loadmat(folder / file)
    truth = _tags(arrays["group"].toarray())
    return _linked(
        pd.DataFrame(index=truth.index), _each_edge_once(arrays["network"], truth.index), truth, 0.9
    )


def humloc(folder):
    nodes, marks = (pd.read_csv(folder / f"{name}.csv", header=None) for name in ("features", "labels"))
    edges = pd.read_csv(folder / "edge_list.csv").iloc[:, :2].astype(int)
    return _linked(nodes.add_prefix("x"), edges, _tags(marks.to_numpy()), 0.5)


def page_names(folder):
    pages, edges = (
        pd.read_csv(folder / "facebook_target.csv", index_col="id"),
        pd.read_csv(folder / "facebook_edges.csv"),
    )
    return _linked(
        pages[["page_name"]], _edges_among(pages.index, *edges.to_numpy().T), pages["page_type"], 40, 5
    )


def dblp_titles(folder):
    """A sample of 20,000 papers."""

    def by_paper(name):
        lines = (folder / f"{name}.txt").read_text(errors="replace").splitlines()
        return pd.Series(dict(line.strip().partition(" ")[::2] for line in lines))

    papers = pd.DataFrame({"title": by_paper("docs"), "area": by_paper("labels")}).sample(
        20_000, random_state=0
    )
    cited = by_paper("adjedges").str.split().explode().dropna()
    return _linked(papers[["title"]], _edges_among(papers.index, cited.index, cited), papers["area"], 40, 5)


def aifb(folder):
    """The relations that state a person's group are already left out."""
    from torch_geometric.datasets import Entities

    data = Entities(str(folder), "AIFB")[0]
    forward = data.edge_type.numpy() % 2 == 0
    edges = pd.DataFrame(data.edge_index.numpy().T[forward])
    edges["type"] = [f"r{kind // 2}" for kind in data.edge_type.numpy()[forward]]
    truth = pd.Series(np.r_[data.train_y, data.test_y], np.r_[data.train_idx, data.test_idx])
    return _linked(pd.DataFrame(index=range(data.num_nodes)), edges, truth, 0.6, 5)


def _heco_roles(folder, size):
    return fixed_roles(size, np.load(folder / "train_20.npy"), np.load(folder / "test_20.npy"))


def aminer(folder):
    truth = pd.Series(np.load(folder / "labels.npy"))
    tables = {"papers": pd.DataFrame({"paper_id": truth.index})}
    for file, name in (("pa.txt", "author"), ("pr.txt", "reference")):
        tables[f"paper_{name}"] = pd.read_csv(folder / file, sep=r"\s+", names=["paper_id", f"{name}_id"])
    keys = {"paper_author.paper_id": "papers", "paper_reference.paper_id": "papers"}
    return Contents(tables, truth, _heco_roles(folder, len(truth)), keys)


def dblp_authors(few, *, folder):
    """The labelled authors and their papers. The published splits number the authors in order of id."""

    def table(name, *columns, encoding="utf-8"):
        options = {"quoting": csv.QUOTE_NONE, "encoding": encoding, "usecols": range(len(columns))}
        return pd.read_csv(folder / f"{name}.txt", sep="\t", names=columns, **options)

    authors = table("author_label", "author_id", "area", "name").sort_values("author_id")
    truth = authors.pop("area").set_axis(authors["author_id"])
    authorship = table("paper_author", "paper_id", "author_id")
    authorship = authorship[authorship["author_id"].isin(truth.index)]
    papers = table("paper", "paper_id", "title", encoding="cp1252").merge(
        table("paper_conf", "paper_id", "venue_id")
    )
    tables = {"authors": authors, "authorship": authorship, "venues": table("conf", "venue_id", "name")}
    tables["papers"] = papers[papers["paper_id"].isin(authorship["paper_id"])]
    if few:
        classes, roles = np.load(folder / "labels.npy"), _heco_roles(folder, len(truth))
    else:
        from torch_geometric.datasets import HGBDataset

        data = HGBDataset(str(folder), "DBLP")[0]["author"]
        classes, roles = (
            data.y.numpy(),
            fixed_roles(len(truth), data.train_mask.numpy(), data.test_mask.numpy()),
        )
    if not np.array_equal(classes[roles[0] == "train"], truth[roles[0] == "train"]):
        raise ValueError("The published split numbers the authors in another order.")
    keys = {"papers.venue_id": "venues", "authorship.paper_id": "papers", "authorship.author_id": "authors"}
    return Contents(tables, truth, roles, keys)


def imdb_genres(folder):
    films = pd.read_csv(folder / "movie_metadata.csv").drop_duplicates("movie_title", ignore_index=True)
    genres = films["genres"].str.split("|").explode()
    truth = (
        genres[genres.isin(["Action", "Comedy", "Drama", "Romance", "Thriller"])]
        .groupby(level=0)
        .agg(";".join)
    )
    films = films.drop(columns=["genres", "movie_title", "movie_imdb_link"]).reset_index(names="id")
    return Contents({"films": films}, truth, random_roles(len(truth), 0.3, 1), {})


def mutagenesis(folder):
    """The molecules' structure alone, without the chemists' descriptors."""
    tables = {
        name: pd.read_csv(folder / f"{name}.csv") for name in ("drugs", "atoms", "bonds", "ring_strucs")
    }
    truth = tables["drugs"].set_index("id")["active"].astype(int)
    keys = {f"{name}.drug_id": "drugs" for name in list(tables)[1:]} | {
        f"bonds.atom{n}_id": "atoms" for n in (1, 2)
    }
    return Contents(
        tables | {"drugs": tables["drugs"][["id"]]}, truth, random_roles(len(truth), 0.6, 5), keys
    )


def yelp_reviews(folder):
    """Who reviewed what, and whether Yelp filtered the review."""
    log = pd.read_csv(
        folder / "metadata.gz", sep=r"\s+", names=["user_id", "business_id", "stars", "label", "day"]
    )
    reviews = log[["user_id", "business_id"]].reset_index(names="review_id")
    return Contents({"reviews": reviews}, (log["label"] == -1).astype(int), random_roles(len(log), 0.1), {})


ERGAST = {
    "races": "raceId year round circuitId date",
    "drivers": "driverId surname dob nationality",
    "constructors": "constructorId name nationality",
    "results": "resultId raceId driverId constructorId grid positionOrder points laps statusId",
    "qualifying": "qualifyId raceId driverId constructorId position",
    "driver_standings": "driverStandingsId raceId driverId points position wins",
}


def formula_one(events, days, outcome, *, folder):
    """A case is a driver at the start of some ``days`` in which they take part. Tests start in 2010."""
    tables = {
        name: pd.read_csv(folder / f"{name}.csv", na_values=r"\N")[kept.split()]
        for name, kept in ERGAST.items()
    }
    parents = {"raceId": "races", "driverId": "drivers", "constructorId": "constructors"}
    keys = {
        f"{name}.{key}": parents[key] for name in tables for key in tables[name].columns[1:] if key in parents
    }
    dated = tables[events].merge(tables["races"], on="raceId")
    starts = pd.date_range("1950-01-04", "2024-12-01", freq=f"{days}D")
    dated["date"] = pd.cut(pd.to_datetime(dated["date"]), starts, labels=starts[:-1].strftime("%Y-%m-%d"))
    dated = dated[~dated["date"].isin(tables["races"]["date"])]  # a race that day is neither past nor future
    truth = outcome(dated.groupby(["date", "driverId"], observed=True))
    cases = (
        truth.index.to_frame(index=False)[["driverId", "date"]].astype({"date": str}).reset_index(names="id")
    )
    roles = np.where([cases["date"] < "2010"], "train", "test")
    keys["cases.driverId"] = "drivers"
    return Contents(
        {"cases": cases} | tables, truth.set_axis(cases["id"]), roles, keys, ["cases.date", "races.date"]
    )


def _qualifies_in_top_three(cases):
    return (cases["position"].min() <= 3).astype(int)


def _mean_position(cases):
    return cases["positionOrder"].mean()


# A task's family, kind, metric and converter.
CONVERTERS = {
    "churn": ("columns", "class", "ap", partial(r_table, "mlc_churn.csv", "churn", "yes")),
    "credit": ("columns", "class", "auc", partial(r_table, "credit_data.csv", "Status", "bad")),
    "diamonds": ("columns", "class", "accuracy", partial(r_table, "diamonds.csv", "cut")),
    "houses": ("columns", "number", "r2", partial(r_table, "ames.csv", "Sale_Price")),
    "county-election": ("numbers", "number", "r2", partial(counties, "election")),
    "county-income": ("numbers", "number", "r2", partial(counties, "income")),
    "roads-chicago": ("numbers", "number", "r2", roads_chicago),
    "twitch-views-ptbr": ("numbers", "number", "r2", twitch_views),
    "blogcatalog": ("tags", "tags", "top-f1", partial(tagged_matlab, "blogcatalog.mat")),
    "humloc": ("tags", "tags", "macro-ap", humloc),
    "ppi": ("tags", "tags", "top-f1", partial(tagged_matlab, "Homo_sapiens.mat")),
    "aifb": ("tables", "class", "accuracy", aifb),
    "aminer": ("tables", "class", "accuracy", aminer),
    "dblp-authors": ("tables", "class", "accuracy", partial(dblp_authors, False)),
    "dblp-authors-few": ("tables", "class", "accuracy", partial(dblp_authors, True)),
    "imdb-genres": ("tables", "tags", "micro-f1", imdb_genres),
    "mutagenesis": ("tables", "class", "auc", mutagenesis),
    "yelp-reviews": ("tables", "class", "ap", yelp_reviews),
    "f1-position": ("time", "number", "r2", partial(formula_one, "results", 60, _mean_position)),
    "f1-top3": ("time", "class", "auc", partial(formula_one, "qualifying", 30, _qualifies_in_top_three)),
    "dblp-titles": ("text", "class", "accuracy", dblp_titles),
    "page-names": ("text", "class", "accuracy", page_names),
}


def convert(name, source, tasks):
    *description, converter = CONVERTERS[name]
    tables, truth, roles, keys, time = converter(folder=source)
    Task(tasks / name, *description, next(iter(tables)), keys, time).save(tables, truth, roles)
