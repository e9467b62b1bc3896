import pytest
from click.testing import CliRunner
from servers import kill_while_labelling
from starlette.testclient import TestClient

from nodewise import InputError
from nodewise.cli.main import main
from nodewise.io.store import read_labels
from nodewise.labelling.app import build_app
from nodewise.labelling.guard import LARGEST_REQUEST, Guard
from nodewise.labelling.server import listen

DECISION = {"tab": "t", "node": 0, "label": "a", "was": None, "sure": True, "way": "search"}


@pytest.fixture
def session(sitting):
    return sitting()


@pytest.fixture
def client(session):
    return TestClient(Guard(build_app(session, "/token"), "token", "ticket"), "http://127.0.0.1:8000")


@pytest.mark.parametrize("path", ["/", "/tokens/", "/tökén/", "/main.js", "/wrong/download/labels.csv"])
def test_nothing_is_served_without_the_token(client, path):
    assert client.get(path).status_code == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://127.0.0.1:8000"}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "example.org:8000"}, 403),
        ({"Host": "localhost.example.org"}, 403),
        ({"Origin": "http://example.org"}, 403),
        ({"Origin": "http://127.0.0.1:8001"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_the_page_itself_may_write(client, tmp_path, headers, status):
    assert client.post("/token/api/decide", json=DECISION, headers=headers).status_code == status
    assert len(read_labels(tmp_path / "labels.db")) == (status == 200)


def test_the_ticket_that_a_browser_is_started_with_works_once(client):
    assert client.get("/ticket/").url.path == "/token/"
    assert client.get("/ticket/").status_code == 403


def test_large_requests_are_refused(client):
    assert client.post("/token/api/find", json={"text": "x" * LARGEST_REQUEST}).status_code == 413
    assert client.post("/token/api/find", content=iter([b'{"text": "x"}'])).status_code == 413


@pytest.mark.parametrize(
    "body",
    [
        {"content": b"{"},
        {"content": b"[" * 50_000},
        {"content": rb'{"tab": "t", "node": 0, "label": "\ud800", "was": null, "sure": true, "way": ""}'},
        {"json": []},
        *(
            {"json": DECISION | wrong}
            for wrong in [{"node": -1}, {"node": 10**30}, {"node": "0"}, {"node": True}]
        ),
        *({"json": DECISION | wrong} for wrong in [{"label": 3}, {"label": "x" * 201}, {"other": 1}]),
    ],
)
def test_a_malformed_call_is_refused_and_writes_nothing(client, session, body):
    assert client.post("/token/api/decide", **body).status_code == 400
    assert session.ledger.revision == 0


def test_a_full_disk_is_an_error_and_the_node_stays(client, session):
    session._store._db.execute("PRAGMA max_page_count = 1")
    for saved in range(90):  # noqa: B007
        node = client.post("/token/api/next", json={"tab": "t"}).json()["card"]["node"]
        response = client.post("/token/api/decide", json=DECISION | {"node": node, "label": "long" * 50})
        if response.is_error:
            break
    assert response.status_code == 507
    assert "Free some space" in response.text
    after = client.post("/token/api/next", json={"tab": "t"}).json()
    assert (after["card"]["node"], after["status"]["labelled"]) == (node, saved)


def test_predictions_need_a_label(client):
    assert "Label some nodes first" in client.get("/token/download/predictions.csv").text


def test_it_listens_on_loopback_and_names_a_taken_port():
    with listen(0) as listener:
        host, port = listener.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(InputError, match=f"port {port}.*another --port"):
            listen(port)


def test_the_command_leaves_a_file_that_is_no_store_alone(tmp_path):
    (edges := tmp_path / "edges.csv").write_text("a,b\nb,c\n")
    result = CliRunner().invoke(main, ["label", str(edges), "--store", str(edges), "--no-browser"])
    assert (result.exit_code, edges.read_text()) == (2, "a,b\nb,c\n")
    assert "not a labelling store" in result.stderr


def test_no_confirmed_label_is_lost_to_kill(tmp_path):
    confirmed, lost, _ = kill_while_labelling(tmp_path, kills=3)
    assert confirmed >= 3
    assert lost == 0
