"""For callers that test on nodes of their own, and have no use for a method's held-out scores."""

import numpy as np

from nodewise.data import Labels, Network, Target
from nodewise.data.network import Linking
from nodewise.methods.base import Fit, GridMethod, Method, Predictor


class Unvalidated(Method):
    """A method that skips its cross-validation when it has nothing to tune. Its predictions stay the same."""

    def __init__(self, method: Method) -> None:
        self.method, self.uses_links, self.uses_features = method, method.uses_links, method.uses_features
        self.targets = method.targets

    def linking(self, network: Network, labels: Target, seed: int) -> Linking:
        return self.method.linking(network, labels, seed)

    def fit(self, network: Network, labels: Labels, seed: int) -> Predictor:
        method = self.method
        if not isinstance(method, GridMethod) or type(method).fit is not GridMethod.fit:
            return method.fit(network, labels, seed)
        if len(grid := method.grid(network, labels)) > 1:
            return method.fit(network, labels, seed)
        scores = next(iter(method.score(network, labels, grid, None, seed)))
        return Fit(scores, np.full((len(labels), labels.width), np.nan, np.float32), grid[0])
