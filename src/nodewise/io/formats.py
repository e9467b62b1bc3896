"""The formats, by file extension. Free of heavy imports, because ``--help`` lists them."""

from pathlib import Path

_BY_EXTENSION = {
    **dict.fromkeys(["xlsx", "xlsm", "xlsb", "xls", "ods"], "excel"),
    **dict.fromkeys(["parquet", "pq"], "parquet"),
    **dict.fromkeys(["net", "paj"], "pajek"),
    **dict.fromkeys(["adjlist", "adj"], "adjlist"),
    **dict.fromkeys(["pkl", "pickle", "gpickle", "pt", "pth", "joblib"], "pickle"),
    **{name: name for name in ["graphml", "gexf", "gml", "sif", "mtx", "json", "mat", "npz", "npy", "clu"]},
    "cyjs": "json",
    "csv": "csv",
    "tsv": "tsv",
}
GRAPH_FORMATS = (
    *("edgelist", "csv", "tsv", "excel", "parquet", "adjlist", "graphml", "gexf", "gml"),
    *("pajek", "sif", "mtx", "json", "mat", "npz", "npy", "table"),
)
TABLE_OUTPUTS = (".csv", ".tsv", ".xlsx", ".parquet", ".csv.gz", ".tsv.gz")
GRAPH_OUTPUTS = (".gexf", ".graphml")


def format_of(path: Path) -> str:
    """The format that a file's name promises; ``text`` if it promises none."""
    if path.is_dir():  # as Spark and Dask write it
        return "parquet"
    name = split_sheet(path)[0].name.lower().removesuffix(".gz")
    return _BY_EXTENSION.get(name.rpartition(".")[2], "text") if "." in name else "text"


def split_sheet(path: Path) -> tuple[Path, str | None]:
    """``book.xlsx#Edges`` names one sheet of a workbook."""
    file, mark, sheet = path.name.rpartition("#")
    if mark and _BY_EXTENSION.get(file.lower().rpartition(".")[2]) == "excel" and not path.exists():
        return path.with_name(file), sheet
    return path, None
