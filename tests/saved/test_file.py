import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

import nodewise as nw
from nodewise.saved import file
from nodewise.saved.records import fields_of
from nodewise.saved.vocabulary import RECORDS
from nodewise.views.kernels.of_links import Eigenvectors, SpectralEmbedding
from nodewise.views.steps.step import Operation

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model.nw")
    return tmp_path / "model.nw"


def rewritten(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in (members | {name: change(members[name])}).items():
            archive.writestr(member, content)


def test_the_records_are_those_of_the_format():
    """A change here needs a new version, and a migration."""
    assert {name: fields_of(kind) for name, kind in RECORDS.items()} == json.loads(
        (FIXTURES / f"records-{file.VERSION}.json").read_text()
    )


def test_every_operation_can_be_saved_or_is_remembered_by_node():
    def concrete(kind):
        return {leaf for child in kind.__subclasses__() for leaf in concrete(child)} or {kind}

    assert concrete(Operation) - set(RECORDS.values()) == {Eigenvectors, SpectralEmbedding}


def test_the_same_model_makes_the_same_bytes(saved, tmp_path):
    nw.load(saved).save(tmp_path / "again.nw")
    assert (tmp_path / "again.nw").read_bytes() == saved.read_bytes()


def test_damage_anywhere_is_refused_or_harmless(saved, world):
    whole, network = saved.read_bytes(), world.network()
    expected = nw.load(saved).predict(network).probabilities
    for at in np.random.default_rng(0).integers(len(whole), size=25):
        saved.write_bytes(whole[:at])
        with pytest.raises(nw.InputError, match="damaged"):
            nw.load(saved)
        saved.write_bytes(whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :])
        try:
            loaded = nw.load(saved)
        except nw.InputError:
            continue
        np.testing.assert_array_equal(loaded.predict(network).probabilities, expected)


def test_a_newer_format_is_refused(saved):
    rewritten(
        saved, "format.json", lambda _: json.dumps({"format": file.FORMAT, "version": file.VERSION + 1})
    )
    with pytest.raises(nw.InputError, match="Upgrade nodewise"):
        nw.load(saved)


def test_loading_makes_only_the_formats_records(saved, tmp_path):
    np.save(objects := io.BytesIO(), np.array([{}], object))
    whole = saved.read_bytes()
    for name, change in {
        "arrays/0.npy": lambda _: objects.getvalue(),
        "records.json": lambda text: text.replace(b'"kind": "step"', b'"kind": "os.system"'),
    }.items():
        saved.write_bytes(whole)
        rewritten(saved, name, change)
        with pytest.raises(nw.InputError, match="damaged"):
            nw.load(saved)
    (tmp_path / "pickled.nw").write_bytes(pickle.dumps({}))
    with pytest.raises(nw.InputError, match="is no nodewise model"):
        nw.load(tmp_path / "pickled.nw")


def test_an_interrupted_save_leaves_the_earlier_model(saved, model, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    before = saved.read_bytes()
    monkeypatch.setattr(np, "save", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.save(saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


def test_a_model_replaces_no_other_kind_of_file(model, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(nw.InputError, match="left as it is"):
        model.save(notes)
