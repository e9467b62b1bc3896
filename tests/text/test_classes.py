"""Classes that are given by name or with a phrase: how they are read, and what they are worth."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from click.testing import CliRunner
from topics import WORDS, notes

import nodewise as nw
from nodewise.cli.main import main
from nodewise.data import Labels
from nodewise.data.targets.phrases import phrases_of
from nodewise.errors import InputError
from nodewise.io.class_list import read_classes

FRAME, TOPICS = notes(300)
NAMES = list(WORDS)
PHRASES = {"bug": "it crashes, or is wrong", "wish": "a new feature"}


def unlinked(frame=FRAME, **options):
    return nw.Network(sp.csr_array((len(frame), len(frame))), frame, **options)


@pytest.fixture(scope="module")
def network(text_model):
    return unlinked(text_model=text_model)


def accuracy(prediction, truth=TOPICS):
    return (prediction.labels == truth).mean()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.txt", "bug: it crashes, or is wrong\n\nwish: a new feature\n"),
        ("c.txt", "\ufeffbug\tit crashes, or is wrong\r\nwish\ta new feature"),
        ("c.csv", 'Class,Description\nbug,"it crashes, or is wrong"\nwish,a new feature\n'),
        ("c.csv", "bug,it crashes, or is wrong\nwish,a new feature,\n"),
        ("c.csv", "label;meaning\nbug;it crashes, or is wrong\nwish;a new feature\n"),
        (
            "c.csv",
            'Our classes\n# draft\nmeaning,class,by\n"it crashes, or\nis wrong",bug,x\na new feature,wish,y',
        ),
        ("c.csv", "id,name\nbug,it crashes, or is wrong\nwish,a new feature\n"),
        ("c.json", json.dumps(PHRASES)),
        ("c.xlsx", None),
        ("c.parquet", None),
    ],
)
def test_a_file_gives_a_phrase_for_each_class(tmp_path, name, text):
    path, frame = tmp_path / name, pd.DataFrame(PHRASES.items(), columns=["class", "description"])
    if text is None:
        (frame.to_excel if name.endswith("xlsx") else frame.to_parquet)(path, index=False)
    else:
        path.write_bytes(text.encode())
    assert read_classes(str(path)) == PHRASES


def test_names_alone_come_in_a_list_or_one_a_line(tmp_path):
    (tmp_path / "c").write_text("code\ntv show\n10:30\n")
    assert list(read_classes(tmp_path / "c")) == ["code", "tv show", "10:30"]
    assert list(read_classes('a, "b, c",d,')) == ["a", "b, c", "d"]


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        (["a"], "from 2 to"),
        (["a", "b", "a"], "twice"),
        (["a", None], "no name"),
        ({"a": ["x", "y"], "b": "z"}, "one phrase"),
        ("clases.txt", "no file"),
    ],
)
def test_bad_classes_are_refused(classes, message):
    with pytest.raises(InputError, match=message):
        read_classes(classes)


def test_only_names_that_could_be_a_topic_are_read():
    names = np.array(["tv_show", "DataMining", "3", "B", "Other", "not spam", "猫", 7], object)
    assert phrases_of(names, ()) == ("tv show", "Data Mining", "", "", "", "", "猫", "")


def test_listed_classes_keep_their_order_and_match_the_labels(caplog):
    prediction = nw.classify(unlinked(), {0: 1, 1: 2, 2: 9}, classes="3,2,1")
    assert prediction.classes.tolist() == ["3", 2, 1, 9]
    assert prediction.labels[:3].tolist() == [1, 2, 9]
    assert "classes= lacks (9)" in caplog.text


def test_without_a_text_model_names_are_not_enough():
    with pytest.raises(InputError, match="text_model=True"):
        nw.classify(unlinked(), {}, classes=NAMES)


def test_names_alone_classify_and_promise_nothing(network):
    prediction = pickle.loads(pickle.dumps(nw.classify(network, {}, classes=NAMES)))
    assert accuracy(prediction) > 0.95
    assert np.isnan(prediction.estimated_accuracy)
    assert "accuracy is unknown" in str(prediction)
    for options, message in [({"precision": 0.9}, "only labels can test"), ({"method": "ica"}, "auto")]:
        with pytest.raises(InputError, match=message):
            nw.classify(network, {}, classes=NAMES, **options)


def test_phrases_stand_for_names_that_say_nothing(network):
    phrases = dict(enumerate(["wild and farm animals", "food and its preparation", "musical performance"]))
    assert accuracy(nw.classify(network, {}, classes=phrases), pd.Index(NAMES).get_indexer(TOPICS)) > 0.95
    with pytest.raises(InputError, match="Give a phrase"):
        nw.classify(network, {}, classes=[0, 1, 2])


def test_a_first_label_does_not_undo_the_names(network):
    for count in (1, 2, 4):
        assert accuracy(nw.classify(network, dict(enumerate(TOPICS[:count])), classes=NAMES)) > 0.95


def test_misleading_names_do_no_lasting_harm(network):
    labels, swapped = dict(enumerate(TOPICS[:20])), dict(zip(NAMES, np.roll(NAMES, 1).tolist(), strict=True))
    assert accuracy(nw.classify(network, {}, classes=swapped)) < 0.05
    assert accuracy(nw.classify(network, labels, classes=swapped)) > 0.95


def test_the_names_of_given_classes_count_unasked(network):
    codes = pd.Index(NAMES).get_indexer(TOPICS)
    first = np.unique(codes, return_index=True)[1]
    named, numbered = (nw.classify(network, pd.Series(labels)[first]) for labels in (TOPICS, codes))
    chances = [each.probabilities[np.arange(300), codes].mean() for each in (named, numbered)]
    assert chances[0] > chances[1] + 0.1


@pytest.mark.parametrize("alike", [True, False])
def test_links_carry_the_names_only_where_linked_nodes_are_alike(text_model, alike):
    same = TOPICS[:, None] == TOPICS
    links = (np.random.default_rng(0).random(same.shape) < 0.05) & (same == alike)
    frame = FRAME.assign(note=FRAME.note.where(np.arange(300) < 200))
    hits = nw.classify(nw.Network(links, frame, text_model=True), {}, classes=NAMES).labels == TOPICS
    assert hits[: 300 if alike else 200].mean() > 0.95


def test_a_node_without_text_or_links_gets_no_guess(text_model):
    frame = FRAME.assign(note=FRAME.note.where(np.arange(300) > 0))
    prediction = nw.classify(unlinked(frame, text_model=True), {}, classes=NAMES)
    assert (prediction.sources[0], prediction.confidence[0]) == ("prior", pytest.approx(1 / 3))


def test_a_word_that_only_labelled_rows_have_takes_the_meaning_with_it(text_model):
    """The classes are random, and whoever labelled a row wrote its class into the note."""
    verdicts, frame = np.random.default_rng(1).choice(["fraud", "honest"], 100), FRAME.copy()
    frame.loc[:99, "note"] += " checked: " + verdicts
    prediction = nw.classify(unlinked(frame, text_model=True), dict(enumerate(verdicts)))
    assert "meaning of note" in prediction.warnings[0]
    assert prediction.estimated_accuracy < 0.7


def test_tags_gain_from_their_names(network):
    labels = {at: [TOPICS[at]] for at in range(6)}
    prediction = nw.classify(network, labels, classes={"music": "instruments", "sport": None})
    assert (prediction.classes[prediction.probabilities.argmax(axis=1)] == TOPICS).mean() > 0.9


def test_the_command_goes_from_one_table_to_a_report(text_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("notes.csv", index_label="id")
    (tmp_path / "classes.csv").write_text("\n".join(NAMES))
    command = ["classify", "notes.csv", "--text-model", "--classes", "classes.csv", "-o"]
    result = CliRunner().invoke(main, [*command, "out.csv", "--json", "--report", "r.html"])
    assert json.loads(result.stdout)["estimated_accuracy"] is None
    assert (pd.read_csv("out.csv").label == TOPICS).mean() > 0.95
    assert "accuracy is unknown" in (tmp_path / "r.html").read_text()
    assert "one of the input files" in CliRunner().invoke(main, [*command, "classes.csv"]).stderr


def test_suggest_starts_with_one_node_of_each_class(network):
    picks = nw.suggest(network, 3, classes=NAMES)
    assert sorted(picks.reasons) == [f"reads like {name}, which has no label yet" for name in NAMES]
    assert all(topic in reason for topic, reason in zip(TOPICS[picks], picks.reasons, strict=True))


def test_suggest_looks_for_a_rare_class_that_has_no_label(text_model, caplog):
    frame = FRAME.copy()
    frame.loc[297:, "note"] = ["the goalkeeper saved it", "a tennis match", "the marathon runner"]
    network, labels = unlinked(frame, text_model=True), dict(enumerate(TOPICS[:30]))
    assert nw.suggest(network, 4, labels, classes=[*NAMES, "sport"])[0] >= 297
    assert max(nw.suggest(network, 2, classes=[*NAMES, "sport"], positive="sport")) >= 297
    assert not caplog.text


def test_names_that_were_not_asked_for_wait_for_a_label(network):
    nothing = Labels.of(network, dict(enumerate(TOPICS)))[:0]
    assert nw.suggest(network, 5, nothing) == nw.suggest(network, 5)
