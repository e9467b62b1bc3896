"""The page in a real browser, against the real command."""

import signal
import sys

import pandas as pd
import psutil
import pytest
import scipy.sparse as sp
from browsers import HOSTILE, PHONE, overflows, watched_page
from click.testing import CliRunner
from graphs import planted
from labeller import PATIENCE, answer, download, find, press, shown
from playwright.sync_api import expect
from servers import label_server

from nodewise.cli.main import main
from nodewise.io.store import read_labels

CLASSES = ["red", "green", "blue"]


@pytest.fixture
def page(browser):
    page = watched_page(browser)
    yield page
    page.close()


def files(folder, name="n{}".format, note="likes {}".format, given=None):
    """The command's arguments, for 60 nodes whose class is their number modulo 3."""
    links = sp.triu(planted(60, alike=0.95)[0]).tocoo()
    edges = pd.DataFrame({"source": map(name, links.row), "target": map(name, links.col)})
    edges.to_csv(folder / "edges.csv", index=False)
    nodes = {
        "id": map(name, range(60)),
        note("what"): map(note, range(60)),
        "colour": pd.Series(given, range(60)),
    }
    pd.DataFrame(nodes).to_csv(folder / "nodes.csv", index=False)
    data = [folder / "edges.csv", folder / "nodes.csv", "--target", "colour"]
    return [*data, "--store", folder / "labels.db", "--method", "ctk-a", "--strategy", "top-pagerank"]


def test_from_no_labels_to_downloads_by_keyboard_with_a_restart(page, tmp_path):
    arguments, store, expected = files(tmp_path), tmp_path / "labels.db", {}
    with label_server(*arguments) as server:
        page.goto(server.address)
        keys = {}
        for _ in range(18):
            name = CLASSES[int(shown(page)[1:]) % 3]
            expected[answer(page, keys[name]) if name in keys else answer(page, new=name)] = name
            keys.setdefault(name, str(len(keys) + 1))
        mistaken = answer(page, new="mistake")
        expect(page.locator("#choices button")).to_have_count(4)
        answer(page, "u")
        assert shown(page) == mistaken
        expect(page.locator("#choices button")).to_have_count(3)
        answer(page, "s")
        expect(page.locator("#estimate")).to_contain_text("90% interval", timeout=PATIENCE)
        assert page.errors == []
        helpers = psutil.Process(server.pid).children()

    page.keyboard.press("1")
    expect(page.locator("#error")).to_contain_text("not answering")
    assert read_labels(store) == expected
    psutil.wait_procs(helpers, timeout=3)
    assert not [each for each in helpers if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]

    with label_server(*arguments) as server:
        page.goto(server.address)
        expect(page.locator("#total")).to_have_text("18 of 60 nodes")
        assert shown(page) not in [*expected, mistaken]
        labels = pd.read_csv(download(page, "labels.csv"), index_col="id")
        predictions = pd.read_csv(download(page, "predictions.csv"), index_col="id")
        assert "How far to trust it" in download(page, "report.html").read_text("utf-8")
    assert labels["label"].to_dict() == expected
    assert (predictions["label"] == [CLASSES[int(id_[1:]) % 3] for id_ in predictions.index]).mean() > 0.8
    assert all(url.startswith(("http://127.0.0.1:", "blob:")) for url in page.requests)

    command = ["classify", *arguments[:4], "--labels", store, "--method", "ctk-a", "-o", tmp_path / "out.csv"]
    assert CliRunner().invoke(main, list(map(str, command))).exit_code == 0
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv", index_col="id"), predictions)


def test_correcting_labels_by_audit_search_history_and_merging(page, browser, tmp_path):
    given = {node: CLASSES[node % 3] for node in range(45)} | {0: "blue"}
    store = tmp_path / "labels.db"
    with label_server(*files(tmp_path, given=given)) as server:
        page.goto(server.address)
        expect(page.locator("#doubt-count")).to_be_visible(timeout=PATIENCE)
        answer(page, "d")
        expect(page.locator("#reason")).to_have_text("Labelled blue, but the rest of the data points to red.")
        assert answer(page, "3") == "n0"  # given classes are in alphabetical order

        other = watched_page(browser)
        other.goto(server.address)
        shown(other)
        find(page, "likes 50", "n50")
        find(other, "n50")
        answer(other, "1")
        page.keyboard.press("2")
        expect(page.locator("#error")).to_contain_text("another tab")
        expect(page.locator("#reason")).to_contain_text("blue")
        assert read_labels(store) == {"n0": "red", "n50": "blue"}
        other.close()

        answer(page, "l")
        page.keyboard.press("h")
        expect(page.locator("#history li button").first).to_be_focused()
        expect(page.locator("#history li")).to_have_count(2)
        assert answer(page, "Enter") != "n50" == answer(page, "r")
        assert read_labels(store) == {"n0": "red"}

        page.keyboard.press("c")
        page.get_by_label("Name of blue").fill("Green")
        expect(page.locator("#save-classes")).to_have_text("Merge and save")
        page.keyboard.press("Enter")
        expect(page.locator("#choices .class-name")).to_have_text(["green", "red"])
        expect(page.locator("#classes")).to_be_hidden()
        page.keyboard.press("u")
        expect(page.locator("#choices .class-name")).to_have_text(["blue", "green", "red"])


@pytest.mark.skipif(sys.platform != "linux", reason="needs another process's resource limits")
def test_a_disk_that_takes_no_more_then_ctrl_c(page, tmp_path, capfd):
    store = tmp_path / "labels.db"
    with label_server(*files(tmp_path)) as server:
        page.goto(server.address)
        first = answer(page, new="red")
        second, process = shown(page), psutil.Process(server.pid)
        usual = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (10, usual[1]))
        press(page, "#to-download")
        press(page, "[data-file='labels.csv']")
        expect(page.locator("#download .error")).to_contain_text("Free some space")
        page.keyboard.press("Escape")
        page.keyboard.press("1")
        expect(page.locator("#error")).to_contain_text("cannot be written")
        assert (shown(page), read_labels(store)) == (second, {first: "red"})
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
        answer(page, "1")
        expect(page.locator("#error")).to_be_hidden()
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0
    assert read_labels(store) == {first: "red", second: "red"}
    assert capfd.readouterr().err.splitlines()[-1].startswith(f"{store} holds 2 labels")


def test_hostile_text_is_shown_as_text_and_fits_a_phone(page, tmp_path):
    arguments = files(tmp_path, lambda node: f"{HOSTILE}{node}", lambda what: f"</dd>{HOSTILE}{what}")
    page.set_viewport_size(PHONE)
    with label_server(*arguments) as server:
        page.goto(server.address)
        answer(page, new=f"={HOSTILE}")
        page.locator("#title").select_option("")
        for part in ("#name", "#fields dt", "#fields dd", "#picture", "#choices", "#counts", "#saved"):
            expect(page.locator(part).first).to_contain_text(HOSTILE)
        assert not overflows(page)
        for key, dialog in (("h", "#history"), ("/", "#find")):
            page.keyboard.press(key)
            page.keyboard.type("<script>" if key == "/" else "")
            expect(page.locator(f"{dialog} li").first).to_contain_text(HOSTILE)
            page.keyboard.press("Escape")
        assert pd.read_csv(download(page, "labels.csv"))["label"].tolist() == [f"'={HOSTILE}"]
        assert page.evaluate("window.hacked") is None
        assert page.locator("body script, img").count() == 0
        assert page.errors == []
