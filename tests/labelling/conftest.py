import threading
from types import SimpleNamespace

import numpy as np
import pytest
import uvicorn
from browsers import LAPTOP, browser, watched_page  # noqa: F401
from graphs import planted
from labeller import shown

from nodewise import Network
from nodewise.io.store import Store, read_labels
from nodewise.labelling.adviser import Settings
from nodewise.labelling.app import build_app
from nodewise.labelling.guard import Guard
from nodewise.labelling.server import listen
from nodewise.labelling.session import Session


@pytest.fixture
def network():
    adjacency, features, _ = planted(90)
    return Network(adjacency, features, ids=np.char.add("n", np.arange(90).astype(str)))


@pytest.fixture
def stored(tmp_path):
    return lambda: read_labels(tmp_path / "labels.db")


@pytest.fixture
def sitting(tmp_path, network):
    """Opens sessions on one store. Their learners do not run unless started."""
    opened = []

    def open_session(given=None, network=network, kind="classes", **settings):
        store = Store(tmp_path / "labels.db", "label", kind)
        session = Session(network, given, store, Settings(**{"method": "ctk-a"} | settings))
        opened.extend([session.learner, store])
        return session

    yield open_session
    for each in opened:
        each.close()


@pytest.fixture
def learn():
    """One round of a session's learner, here and now, which saves starting its process."""

    def one_round(session):
        adviser, worker = session.learner.worker._resident, session.learner.worker
        worker.call = lambda method, *arguments: getattr(adviser, method)(*arguments)
        session.learner._learn()

    return one_round


@pytest.fixture(scope="module")
def site(browser):  # noqa: F811
    """A server in a thread, for whichever ``app`` is set, and browser tabs that the tests share."""
    site = SimpleNamespace(app=None, tabs=[])

    async def app(scope, receive, send):
        await site.app(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off", ws="none"))
    with listen(0) as listener:
        site.address = f"http://127.0.0.1:{listener.getsockname()[1]}/token/"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield site
        server.should_exit = True
        thread.join()


@pytest.fixture
def visit(site, browser, sitting):  # noqa: F811
    """Opens a session's page in a new tab. No script on it may fail."""
    used, failures = [], []

    def fail(error):
        failures.append(error)

    def open_tab(session):
        site.app = Guard(build_app(session, "/token"), "token")
        if len(used) == len(site.tabs):
            site.tabs.append(watched_page(browser))
        used.append(page := site.tabs[len(used)])
        page.on("pageerror", fail)
        page.set_viewport_size(LAPTOP)
        page.goto(site.address)
        shown(page)
        return page

    yield open_tab
    for page in used:
        page.remove_listener("pageerror", fail)
        page.goto(f"{site.address}icon.svg")  # the same origin, so the browser keeps its process
    assert not failures
