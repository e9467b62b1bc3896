"""Results as node attributes: on a NetworkX graph, or in a GEXF or GraphML file."""
