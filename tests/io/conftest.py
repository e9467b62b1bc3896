import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a named file, and return its path."""

    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def weights():
    """A network's edges as {(id, id): weight}; undirected ones with their ends in order."""

    def weights(network):
        entries, ids = network.adjacency.tocoo(), network.ids
        found = {(ids[a], ids[b]): w for a, b, w in zip(entries.row, entries.col, entries.data, strict=True)}
        return {ends: w for ends, w in found.items() if network.directed or str(ends[0]) < str(ends[1])}

    return weights
