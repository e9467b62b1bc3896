"""Arrays in, arrays out: compiled kernels, solvers and the operations on row partitions."""
