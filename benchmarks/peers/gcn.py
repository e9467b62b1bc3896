"""The peer: one stock two-layer PyTorch Geometric GCN, 64 wide, trained for 200 epochs.

It gets its adjacency in CSR form, which is faster than an edge list. So may the features be.

As a script, it does for Cora's raw files what ``nodewise classify`` does: gcn.py CITES CONTENT OUT
"""

import sys
import warnings

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch
from torch_geometric.nn import GCNConv

EPOCHS = 200


def csr_tensor(matrix):
    matrix = sp.csr_array(matrix, dtype=np.float32)
    with warnings.catch_warnings(action="ignore"):  # that CSR tensors are in beta
        parts = map(torch.from_numpy, (matrix.indptr, matrix.indices, matrix.data))
        return torch.sparse_csr_tensor(*parts, matrix.shape)


class GCN(torch.nn.Module):
    def __init__(self, columns, classes):
        super().__init__()
        self.first, self.second = GCNConv(columns, 64, cached=True), GCNConv(64, classes, cached=True)

    def forward(self, x, links):
        hidden = torch.nn.functional.dropout(self.first(x, links).relu(), 0.5, self.training)
        return self.second(hidden, links)


def trainer(adjacency, features, nodes, codes):
    """Two functions: one trains for some epochs, the other predicts."""
    torch.manual_seed(0)
    links = csr_tensor(adjacency)
    x = csr_tensor(features) if sp.issparse(features) else torch.as_tensor(features, dtype=torch.float32)
    nodes, codes = torch.as_tensor(nodes), torch.as_tensor(codes, dtype=torch.long)
    model = GCN(x.shape[1], int(codes.max()) + 1)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)

    def train(epochs):
        for _ in range(epochs):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(model.train()(x, links)[nodes], codes).backward()
            optimiser.step()

    def predict():
        with torch.no_grad():
            return model.eval()(x, links).argmax(dim=1).numpy()

    return train, predict


def classify(adjacency, features, nodes, codes):
    train, predict = trainer(adjacency, features, nodes, codes)
    train(EPOCHS)
    return predict()


def main(cites, content, out):
    table = pd.read_csv(content, sep="\t", header=None, index_col=0)
    ends = (
        table.index.get_indexer(pd.read_csv(cites, sep="\t", header=None).to_numpy().ravel()).reshape(-1, 2).T
    )
    codes, classes = pd.factorize(table.iloc[:, -1])
    nodes = np.flatnonzero(codes >= 0)
    arcs = sp.csr_array((np.ones(ends.shape[1], bool), tuple(ends)), (len(table), len(table)))
    answers = classify(
        arcs + arcs.T, sp.csr_array(table.iloc[:, :-1].to_numpy(np.float32)), nodes, codes[nodes]
    )
    pd.DataFrame({"id": table.index, "label": classes[answers]}).to_csv(out, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
