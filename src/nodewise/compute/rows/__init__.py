"""Work on data with one row a node: partitions, threads and the sparse product."""
