"""Whether a table that stands where the graph should is one of nodes, without any links."""

from nodewise.data.spelling import is_number
from nodewise.io.graphs.edge_list import end_columns, sampled_values, similarity
from nodewise.io.graphs.end_names import names_nodes
from nodewise.io.graphs.graph import can_name
from nodewise.io.options import Options
from nodewise.io.tables.names import fold, is_id_name, is_place, match_column, named_ends
from nodewise.io.tables.table import Table

_FEW_VALUES = 12


def is_node_table(table: Table, options: Options, has_labels: bool) -> bool:
    """It is if it holds the target, or has an id for each row and no two columns that look like ends.

    With ``has_labels``, label files were given, so that the target need not be a column.
    """
    about_edges = options.source_column or options.target_column or options.edges_where or options.bipartite
    if table.ragged or about_edges or options.format == "edgelist":
        return False
    table = table.decided(True)
    ends = named_ends(table.names)
    target = None if options.target is None else match_column(options.target, table.names)
    if target is not None and not has_labels:
        return ends is None or not (target in ends or is_place(options.target or ""))
    if ends is None and _describes_rows_in_words(table, options):
        return True
    if ends is not None or len(table.names) < 3 or not (options.id or is_id_name(table.names[0])):
        return False
    pair = end_columns(table, options)
    if all(is_id_name(table.names[at]) or names_nodes(table.names[at]) for at in pair):
        return False
    if not _has_ids(table, options):
        return False
    one, other = (sampled_values(table, at) for at in pair)
    measured = any(is_number(value) and "." in value for value in one) or len(one | other) <= min(
        _FEW_VALUES, len(table) / 3
    )
    return measured or similarity(one, other) < 0.3


def _describes_rows_in_words(table: Table, options: Options) -> bool:
    """Whether what would be an edge's end is a text: an id and a title, or any text for a text model."""
    named_id = is_id_name(table.names[0]) and _has_ids(table, options)
    if not (options.text_model or (named_id and len(table.names) == 2)):
        return False
    if len(table.names) == 1:
        return True
    one, other = (sampled_values(table, at) for at in end_columns(table, options))
    words = max(sum(len(value.split()) for value in end) / max(len(end), 1) for end in (one, other))
    return words >= (1.5 if options.text_model else 3) and similarity(one, other) < 0.3


def _has_ids(table: Table, options: Options) -> bool:
    if options.id is not None:
        return match_column(options.id, table.names) is not None
    return fold(table.names[0]) != "edgeid" and can_name(table.text(0))
