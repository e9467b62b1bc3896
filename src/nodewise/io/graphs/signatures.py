"""What a file is whose extension promises no graph format. Almost any text would pass for an edge list."""

import re
from pathlib import Path

from nodewise.errors import InputError, option
from nodewise.io.files import read_opening
from nodewise.io.tables.layout import is_comment

_READ = {
    "graphml": r"<(\?xml|!--|!doctype|(\w+:)?(graphml|gexf|graph)[\s>])",
    "pajek": r"\*\s*(vertices|network)\b",
    "gml": r'((creator|version|comment)\s+("[^"]*"|\S+)\s+)*+graph\s*\[',
    "json": r'\{\s*"[^"\n]*"\s*:|\[\s*\{\s*"',
}
_OTHERS = {
    "DOT (Graphviz)": (
        "dot gv",
        r'(//[^\n]*\n\s*|/\*(?s:.*?)\*/\s*)*+(strict\s+)?(di)?graph(\s+(\w+|"[^"]*"))?\s*\{',
    ),
    "GDF (GUESS)": ("gdf", r"nodedef\s*>"),
    "DL (UCINET)": ("dl", r"dl[\s,]+(n[rcm]?\s*[= ]\s*\d|format\s*=)"),
    "VNA (NetDraw)": ("vna", r"\*(node|tie) (data|properties)"),
    "NWB": ("nwb", r"\*nodes\b"),
    "TLP (Tulip)": ("tlp tlpb tlpz", r"\(tlp\b"),
    "LEDA": ("gw leda lgr", r"leda\.graph"),
    "DIMACS": ("dimacs col gr", r"(c\b[^\n]*\n\s*)*p +[a-z]+ +\d+ +\d+\s*\n"),
    "TGF": ("tgf", r"(\d+( [^\n]*)?\n)+# *\n\d+ \d"),
    "LGL": ("lgl", None),
    "METIS": ("metis chaco", None),
    "graph6": ("g6 s6 d6 graph6 sparse6", r">>(di)?(graph|sparse)6<<"),
    "RDF (Turtle)": ("ttl n3 rdf owl trig jsonld", r"@?(prefix\s+\S*:|base)\s+<"),
    "Cypher": ("cypher cql", r"(create|merge)\s*\("),
    "Mermaid": ("mmd mermaid", r"(graph|flowchart) +(td|tb|lr|rl|bt);?\s*\n[^\n]*--"),
    "Newick": ("nwk newick", None),
    "ARFF": ("arff", r"@relation\b"),
    "YAML": ("yaml yml", None),
    "a Gephi project": ("gephi", None),
    "Cytoscape's own format": ("cys cx cx2", None),
    "R data": ("rds rda rdata", None),
    "HDF5": ("h5 hdf5 h5ad", None),
    "Feather": ("feather arrow", None),
    "an archive": ("zip tar tgz 7z bz2 xz zst", None),
}
"""Formats that are not read: their extensions, and how their text opens."""


def format_by_content(path: Path) -> str | None:
    """The graph format that a file opens like, or None for a table. One that is not read is refused."""
    opening = read_opening(path)
    if opening.lower().startswith("%%matrixmarket"):
        return "mtx"
    lines = opening.split("\n")
    first = next((at for at, line in enumerate(lines) if line.strip() and not _is_remark(line)), 0)
    opening = "\n".join(lines[first:]).lstrip()
    extension = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    for name, (extensions, pattern) in _OTHERS.items():
        if extension in extensions.split() or (pattern and re.match(pattern, opening, re.IGNORECASE)):
            raise InputError(
                f"{path} is {name}, which nodewise does not read. Export the graph as GraphML, GEXF, GML or "
                f"an edge list. If it is an edge list already, pass {option('format', 'edgelist')}."
            )
    return next((kind for kind, pattern in _READ.items() if re.match(pattern, opening, re.IGNORECASE)), None)


def _is_remark(line: str) -> bool:
    return is_comment(line) or line.startswith("%")
