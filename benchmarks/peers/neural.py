"""The panel's neural peers: 64 wide, one setting each, and stopped early on a quarter of the labels."""

import numpy as np
import scipy.sparse as sp
import torch
from sklearn.preprocessing import normalize, scale
from torch import nn

from benchmarks.peers.gcn import csr_tensor

WIDTH, MOST_EPOCHS, PATIENCE = 64, 300, 50


class Inputs:
    """A graph as tensors. Without features, a node has its degree and some random numbers."""

    def __init__(self, data):
        links, features, size = data.adjacency, data.features, len(data.truth)
        if features is None:
            degrees = scale(np.log1p(links.sum(axis=1, dtype=float)))
            features = np.c_[degrees, np.random.default_rng(0).normal(0, 0.125, (size, WIDTH))]
        looped = links + sp.eye_array(size)
        root = sp.diags_array(looped.sum(axis=1) ** -0.5)
        self.x = torch.as_tensor(sp.csr_array(features).toarray(), dtype=torch.float32)
        self.links, self.mean, self.smooth = map(
            csr_tensor, (links, normalize(links, "l1"), root @ looped @ root)
        )


def _hidden():
    return nn.Sequential(nn.ReLU(), nn.Dropout(0.5))


class MLP(nn.Module):
    def __init__(self, inputs, classes):
        super().__init__()
        self.first, self.hidden = nn.Linear(inputs.x.shape[1], WIDTH), _hidden()
        self.last = nn.Linear(WIDTH, classes)

    def forward(self, inputs):
        return self.last(self.hidden(self.first(inputs.x)))


class GCN(MLP):
    def forward(self, inputs):
        return inputs.smooth @ self.last(self.hidden(inputs.smooth @ self.first(inputs.x)))


class APPNP(MLP):
    def forward(self, inputs):
        spread = own = super().forward(inputs)
        for _ in range(10):
            spread = 0.9 * (inputs.smooth @ spread) + 0.1 * own
        return spread


class GraphSAGE(MLP):
    def __init__(self, inputs, classes):
        super().__init__(inputs, classes)
        self.around = MLP(inputs, classes)

    def forward(self, inputs):
        hidden = self.hidden(self.first(inputs.x) + inputs.mean @ self.around.first(inputs.x))
        return self.last(hidden) + inputs.mean @ self.around.last(hidden)


class Residual(MLP):
    """Three residual layers, each of which sees a node beside the mean of its neighbours."""

    def __init__(self, inputs, classes):
        super().__init__(inputs, classes)
        self.norm = nn.LayerNorm(WIDTH, elementwise_affine=False)
        self.layers = nn.ModuleList(nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), _hidden()) for _ in range(3))

    def forward(self, inputs):
        hidden = self.hidden(self.first(inputs.x))
        for layer in self.layers:
            normed = self.norm(hidden)
            hidden = hidden + layer(torch.hstack([normed, inputs.mean @ normed]))
        return self.last(self.norm(hidden))


class LINKX(MLP):
    def __init__(self, inputs, classes):
        super().__init__(inputs, classes)
        self.by_neighbour = nn.Parameter(0.01 * torch.randn(len(inputs.x), WIDTH))
        self.mix = nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, inputs):
        own, linked = self.first(inputs.x), inputs.links @ self.by_neighbour
        return self.last(self.hidden(self.mix(torch.hstack([own, linked])) + own + linked))


MODELS = {"mlp": MLP, "gcn": GCN, "appnp": APPNP, "sage": GraphSAGE, "res": Residual, "linkx": LINKX}


def train(kind, inputs, nodes, codes, seed):
    """Every node's class, at the epoch that did best on the held-out quarter."""
    torch.manual_seed(seed)
    nodes, codes = torch.as_tensor(nodes), torch.as_tensor(codes, dtype=torch.long)
    held, fitted = torch.randperm(len(nodes)).tensor_split([len(nodes) // 4])
    model = kind(inputs, int(codes.max()) + 1)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
    best, best_epoch, answers = (-1, 0), 0, None
    for epoch in range(MOST_EPOCHS):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model.train()(inputs)[nodes[fitted]], codes[fitted]).backward()
        optimiser.step()
        with torch.no_grad():
            logits = model.eval()(inputs)
        checked = logits[nodes[held]]
        accuracy = (checked.argmax(dim=1) == codes[held]).float().mean().item()
        if (score := (accuracy, -nn.functional.cross_entropy(checked, codes[held]).item())) > best:
            best, best_epoch, answers = score, epoch, logits.argmax(dim=1).numpy()
        if epoch - best_epoch >= PATIENCE:
            break
    return answers
