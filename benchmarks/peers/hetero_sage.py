"""A heterogeneous PyTorch Geometric GraphSAGE on DBLP's authors, papers and venues.

Two layers, 64 wide, stopped early as the panel's neural peers are. Links and features are in CSR form,
and only the messages that can reach an author are computed.
"""

import warnings

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfVectorizer
from torch import nn
from torch_geometric.nn import HeteroConv, SAGEConv

from benchmarks.peers.gcn import csr_tensor
from benchmarks.peers.neural import WIDTH, train


class Inputs:
    """A paper has the TF-IDF of its title, a venue its own indicator, and an author a constant."""

    def __init__(self, tables):
        author, paper, venue = (
            tables.keys[key][2] for key in ("authorship.author_id", "authorship.paper_id", "papers.venue_id")
        )
        titles = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(tables.texts("papers"))
        x = {"author": np.ones((len(tables.ids), 1)), "paper": titles, "venue": sp.eye_array(venue.shape[1])}
        links = {  # a row for each receiver
            ("paper", "by", "author"): author.T @ paper,
            ("author", "wrote", "paper"): paper.T @ author,
            ("venue", "published", "paper"): venue,
        }
        self.x, self.links = ({key: csr_tensor(part[key]) for key in part} for part in (x, links))


class HeteroSAGE(nn.Module):
    def __init__(self, inputs, classes):
        super().__init__()
        self.embed = nn.ModuleDict({kind: nn.Linear(x.shape[1], WIDTH) for kind, x in inputs.x.items()})
        self.hidden = nn.Sequential(nn.ReLU(), nn.Dropout(0.5))
        with warnings.catch_warnings(action="ignore"):  # that some kinds of node get no message
            self.first = HeteroConv({relation: SAGEConv(WIDTH, WIDTH) for relation in inputs.links})
            self.last = HeteroConv({("paper", "by", "author"): SAGEConv(WIDTH, classes)})

    def forward(self, inputs):
        embedded = {kind: self.embed[kind](x) for kind, x in inputs.x.items()}
        hidden = {kind: self.hidden(x) for kind, x in self.first(embedded, inputs.links).items()}
        return self.last(hidden, inputs.links)["author"]


def hetero_sage(tables):
    """A peer as in peers/tasks.py."""
    inputs = Inputs(tables)

    def predict(rows, targets):
        return np.eye(targets.shape[1])[train(HeteroSAGE, inputs, rows, targets.argmax(axis=1), seed=0)]

    return predict
