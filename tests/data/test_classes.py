"""Class values pass the same rules in a file and in a dict, and labels follow their ids."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nodewise as nw
from nodewise.cli.main import main
from nodewise.data import Labels, Origin

RING = pd.DataFrame({"source": range(120), "target": np.roll(range(120), 1)})


def from_table(values, **options):
    network, labels = nw.read(
        RING, pd.DataFrame({"id": range(120), "y": np.resize(values, 120)}), "y", **options
    )
    return Labels.of(network, labels)


def from_dict(values, **options):
    labels = dict(enumerate(np.resize(values, 120).tolist()))
    return Labels.of(nw.read(RING)[0], nw.GivenLabels(labels, **options) if options else labels)


@pytest.mark.parametrize("given", [from_table, from_dict])
class TestEitherWay:
    @pytest.mark.parametrize(
        ("values", "classes"),
        [
            (["red", "Red", "red", "dark  blue", "dark blue", "dark blue"], ["dark blue", "red"]),
            (["no", "No", "no", "yes"], ["no", "yes"]),
            (["M"] * 59 + ["m"] + ["F"] * 60, ["F", "M"]),
            (["1", "1.0", "1", "2"], ["1", "2"]),
        ],
    )
    def test_slips_merge(self, given, values, classes):
        assert list(given(values).classes) == classes

    @pytest.mark.parametrize(
        ("values", "cause"),
        [
            (["AA", "Aa", "aa"], "differ only in case"),
            (["AABB"] * 118 + ["AaBb", "x"], "differ only in case"),
            (["mW", "MW", "kW"], "differ only in case"),
            (np.arange(120) / 7, "measurement"),
        ],
    )
    def test_what_may_be_no_class_is_asked_about(self, given, values, cause):
        with pytest.raises(nw.InputError, match=f"{cause}.*as_classes=True"):
            given(values)
        assert given(values, as_classes=True).class_count == len(set(values))


def test_tags_are_no_classes():
    with pytest.raises(nw.InputError, match=r"several labels.*as_classes=True"):
        from_dict(["a", "b", "a;b"])
    assert from_table(["a", "b", "a;b"], as_classes=True).class_count == 3


def test_any_number_of_integer_codes_in_a_dict_are_classes():
    assert from_dict(np.arange(120) * 7).class_count == 120


def test_the_terminal_is_told_the_flag(tmp_path):
    (tmp_path / "e.csv").write_text("source,target\na,b\nb,c\n")
    (tmp_path / "n.csv").write_text("id,y\na,AA\nb,Aa\nc,\n")
    files = [str(tmp_path / name) for name in ("e.csv", "n.csv")]
    arguments = ["classify", *files, "--target", "y", "-o", "-"]
    assert "pass --as-classes." in CliRunner().invoke(main, arguments).output
    assert "p_AA,p_Aa" in CliRunner().invoke(main, [*arguments, "--as-classes"]).stdout


@pytest.mark.parametrize("options", [{}, {"positive": "x"}])
def test_a_predictions_labels_follow_their_ids(options):
    given = nw.GivenLabels({3: "x", 70: "x" if options else "y", 90: "x"}, {70: Origin.CHECK}, "kind")
    network, reordered = nw.read(RING)[0], nw.read(RING[::-1])[0]
    prediction = nw.classify(network, given, **options)
    moved = Labels.of(reordered, prediction.given)
    assert dict(zip(reordered.ids[moved.nodes], moved.classes[moved.codes], strict=True)) == given
    assert list(moved.nodes) == sorted(moved.nodes)

    suggestions = nw.suggest(network, 1, given, "random")
    more = suggestions.labelled(["y"], prediction.given)
    assert (more, more.name) == (given | {suggestions[0]: "y"}, "kind")
    assert more.origins == {70: Origin.CHECK, suggestions[0]: Origin.CHECK}


def test_the_group_column_stays_even_if_ignored():
    nodes = pd.DataFrame({"id": range(120), "Home": [f"h{at // 2}" for at in range(120)], "y": "x"})
    network, _ = nw.read(RING, nodes, "y", group="home", ignore="home")
    assert network.features.table[network.group].tolist() == nodes["Home"].tolist()
    with pytest.raises(nw.InputError, match="is the target, so group="):
        nw.read(RING, nodes, "y", group="y")
