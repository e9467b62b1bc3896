"""Files that list nodes and edges with their attributes: GraphML, GEXF, GML and JSON."""
