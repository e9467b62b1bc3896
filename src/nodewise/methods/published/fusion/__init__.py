"""The fourteen classifiers that Lebichot and Saerens compare."""
