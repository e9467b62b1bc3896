import numpy as np
import pytest
from graphs import planted

from nodewise import Network
from nodewise.io.store import Store
from nodewise.labelling.adviser import Settings
from nodewise.labelling.session import Session


@pytest.fixture
def network():
    adjacency, features, _ = planted(90)
    return Network(adjacency, features, ids=np.char.add("n", np.arange(90).astype(str)))


@pytest.fixture
def sitting(tmp_path, network):
    """Opens sessions on one store. Their learners do not run unless started."""
    opened = []

    def open_session(given=None, network=network, **settings):
        store = Store(tmp_path / "labels.db", "label")
        session = Session(network, given, store, Settings(**{"method": "ctk-a"} | settings))
        opened.extend([session.learner, store])
        return session

    yield open_session
    for each in opened:
        each.close()
