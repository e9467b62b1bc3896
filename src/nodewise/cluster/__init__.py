"""The operations on row partitions, on Dask workers, and the reading and writing that go with them."""
