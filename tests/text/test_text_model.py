"""Texts to vectors with the real model: the cache, the errors, and the blocks that reading gives."""

import os
import pickle
import shutil
import stat
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from topics import WORDS, notes

import nodewise as nw
from nodewise.cli.main import main
from nodewise.errors import InputError
from nodewise.text import model as models
from nodewise.text.files import ModelFiles
from nodewise.text.model import TextModel


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "nodewise" / "text"


@pytest.fixture
def encoded_texts(text_model, cache, monkeypatch):
    """The texts that reach the model itself. "stop" is a Ctrl-C."""
    text_model.embed([])
    seen, real = [], text_model._encoder()

    def spy(text):
        if text == "stop":
            raise KeyboardInterrupt
        seen.append(text)
        return real(text)

    monkeypatch.setattr(TextModel, "_encoder", lambda self: spy)
    return seen


def test_likeness_is_that_of_the_published_example(text_model):
    """The figures are those of sentence-transformers' quickstart, for the unquantised model."""
    vectors = text_model.embed(
        ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    )
    expected = [[1, 0.666, 0.105], [0.666, 1, 0.141], [0.105, 0.141, 1]]
    np.testing.assert_allclose(vectors @ vectors.T, expected, atol=0.035)


def test_a_vector_depends_on_its_text_alone(text_model, cache):
    texts = notes(20)[0].note.tolist()
    together = text_model.embed(texts)
    np.testing.assert_array_equal(text_model.embed(texts), together)
    shutil.rmtree(cache)
    np.testing.assert_array_equal(text_model.embed(texts[:3][::-1]), together[:3][::-1])


def test_each_distinct_text_is_embedded_once(text_model, encoded_texts):
    vectors = text_model.embed(["a dog", None, " a  dog\n", "", "a cat", " "])
    text_model.embed(["a cat", "a hen"])
    assert sorted(encoded_texts) == ["a cat", "a dog", "a hen"]
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), [1, 0, 1, 0, 1, 0], atol=1e-3)


def test_an_interrupted_run_resumes(text_model, encoded_texts, monkeypatch):
    monkeypatch.setattr(models, "_TEXTS_A_SAVE", 2)
    with pytest.raises(KeyboardInterrupt):
        text_model.embed(["one", "two", "stop", "three"])
    encoded_texts.clear()
    text_model.embed(["one", "two", "three"])
    assert encoded_texts == ["three"]


def test_the_cache_is_private_and_holds_no_text(text_model, cache):
    text_model.embed(["a secret diagnosis"])
    (file,) = cache.iterdir()
    assert b"secret" not in file.read_bytes()
    if os.name == "posix":
        assert [stat.S_IMODE(path.stat().st_mode) for path in (cache, file)] == [0o700, 0o600]


def test_a_damaged_cache_costs_only_time(text_model, cache, caplog):
    before = text_model.embed(["a dog"])
    (file,) = cache.iterdir()
    file.write_bytes(b"not a database" * 100)
    np.testing.assert_array_equal(text_model.embed(["a dog"]), before)
    assert "cannot be used" in caplog.text


def test_the_end_of_a_long_text_counts(text_model):
    opening = "Please find the minutes of our meeting below. " * 60
    endings = ["The violins and the choir sang an opera. " * 60, "Roast the lamb and stir the sauce. " * 60]
    likeness = text_model.embed([opening + e for e in endings]) @ text_model.embed(["music", "cooking"]).T
    assert (np.diag(likeness) > np.diag(likeness[::-1]) + 0.05).all()


def test_a_folder_is_the_same_model_and_a_changed_one_is_refused(text_model, tmp_path):
    folder = tmp_path / "model"
    shutil.copytree(ModelFiles.find(text_model.name).tokenizer.parent, folder)
    assert TextModel.of(folder) == replace(text_model, name=str(folder))
    with pytest.raises(InputError, match="its files have changed"):
        TextModel(str(folder), "0" * 32).embed(["a dog"])
    ModelFiles.find(str(folder)).weights.write_bytes(b"cut short")
    with pytest.raises(InputError, match="cannot be run as a sentence model"):
        TextModel.of(folder).embed(["a dog"])


def test_a_model_that_cannot_be_had_is_a_clear_error(text_model, tmp_path, monkeypatch):
    def offline(name):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.model_info", offline)
    assert TextModel.of(True) == text_model
    for choice, message in [
        ("someone/else", r"could not be downloaded \(no route\)"),
        (tmp_path, "lacks tokenizer.json or model.onnx"),
        ("./missing", "neither a folder nor a name"),
    ]:
        with pytest.raises(InputError, match=message):
            TextModel.of(choice)


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'nodewise\[text\]'"):
        nw.read(notes()[0], text_model=True)


def test_nothing_is_fetched_unless_asked_and_the_summary_says_that_it_may_help(monkeypatch):
    monkeypatch.delattr(ModelFiles, "find")
    network, _ = nw.read(notes()[0].reset_index(names="id"))
    assert network.features.text_model is None
    assert "text_model=True often does better" in " ".join(str(network.reading).split())


def test_meaning_carries_a_label_to_other_words(text_model):
    frame = pd.DataFrame(
        {"note": [f"a {word}" for words in WORDS.values() for word in words.split()] + [None] * 4}
    )
    topics = np.repeat([*WORDS, "animals"], [12, 12, 12, 4])
    labels = {int(np.argmax(topics == topic)): topic for topic in set(topics)}
    meant = nw.Network(np.zeros((40, 40)), frame, text_model=True)
    assert pickle.loads(pickle.dumps(meant)).features.text_model == text_model
    prediction = nw.classify(meant, labels)
    assert (prediction.labels == topics)[:36].mean() > 0.85


def test_another_table_gives_the_mean_of_the_texts_that_a_row_may_see(text_model):
    tickets = notes(60)[0].assign(customer_id=np.arange(60) % 20 + 100, at=np.arange(60.0))
    customers = pd.DataFrame({"customer_id": np.arange(21) + 100, "joined": 39.5})
    customers.loc[20, "joined"] = 70
    network, _ = nw.read(
        {"customers": customers, "tickets": tickets},
        table="customers",
        time=["customers.joined", "tickets.at"],
        text_model=True,
    )
    (block,) = (matrix for matrix in network.features.matrices if matrix.text_model)
    sums = text_model.embed(tickets.note[:40]).reshape(2, 20, -1).sum(axis=0)
    assert block.text == "tickets.note"
    np.testing.assert_allclose(block.values[:20], sums / np.linalg.norm(sums, axis=1)[:, None], atol=1e-5)
    assert np.isnan(block.values[20]).all()


def test_the_flag_goes_with_or_without_a_value(text_model, tmp_path):
    notes(40)[0].to_csv(table := tmp_path / "notes.csv", index_label="id")
    for flag in (["--text-model"], ["--text-model", text_model.name]):
        result = CliRunner().invoke(main, ["suggest", str(table), *flag, "-n", "3", "-o", "-"])
        assert f"note: by words, and by meaning with {text_model.name}" in result.stderr


def test_a_file_of_nothing_but_texts_is_a_table(text_model, tmp_path):
    texts = [f"{text}{', too' * (at % 3)}" for at, text in enumerate(notes(40)[0].note)]
    pd.DataFrame({"note": texts}).to_csv(tmp_path / "notes.csv", index=False)
    network, _ = nw.read(tmp_path / "notes.csv", text_model=True)
    assert network.features.table.note.tolist() == texts


def test_an_explanation_has_one_row_for_a_meaning(text_model):
    frame, topics = notes()
    network = nw.Network(np.zeros((150, 150)), frame, text_model=True)
    columns = nw.explain(network, dict(enumerate(topics[:20])), 100).columns.column.tolist()
    assert [name for name in columns if "meaning" in name] == columns[:1] == ["meaning of note"]
