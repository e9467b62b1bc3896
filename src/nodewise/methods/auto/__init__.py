"""The default method: a Gaussian process over many views, refined by the labels around each node."""
