"""Tags, numbers and lists of positive ids, in the forms that users keep them in."""

import numpy as np
import pandas as pd
import pytest

import nodewise as nw
from nodewise.data import Labels
from nodewise.data.targets.class_rules import as_floats, look_like_class_codes, split_tags

IDS = [f"n{at}" for at in range(3000)]
RING = pd.DataFrame({"source": IDS, "target": np.roll(IDS, 1)})
RNG = np.random.default_rng(0)
TAGS = {
    node: sorted(RNG.choice(["art", "hip hop", "sea", "tea"], RNG.integers(1, 4), False).tolist())
    for node in IDS[:40]
}
LONG = pd.DataFrame([(node, tag) for node, tags in TAGS.items() for tag in tags], columns=["id", "term"])


def labels_of(source, **options):
    return nw.read(RING, labels=source, **options)[1]


@pytest.mark.parametrize(
    "write",
    [
        ";".join,
        " | ".join,
        ", ".join,
        str,
        lambda tags: str(tags).replace("'", '"'),
        lambda tags: str(np.array(tags)),
    ],
)
def test_tags_in_cells(save, write):
    table = pd.DataFrame({"id": list(TAGS), "likes": [write(tags[::-1]) for tags in TAGS.values()]})
    path = save("tags.csv", table.to_csv(index=False))
    network, labels = nw.read(RING, labels=path)
    assert labels == TAGS
    assert "likes: 40 labelled, 4 tags" in " ".join(str(network.reading).split())
    assert [sorted(tags) for tags in split_tags(table["likes"])] == list(TAGS.values())
    assert list(labels_of(path, as_classes=True).values()) == table["likes"].tolist()


def test_lists_keep_none_apart_from_unknown(tmp_path):
    given = {"n0": ["b", "a", "b"], "n1": [], "n2": None, "n3": ["a"]}
    pd.DataFrame({"id": list(given), "y": list(given.values())}).to_parquet(tmp_path / "y.parquet")
    for source in (given, given | {"n3": "a"}, tmp_path / "y.parquet"):
        assert labels_of(source) == {"n0": ["a", "b"], "n1": [], "n3": ["a"]}
    assert labels_of({"n0": [7, 3], "n1": [3]}) == {"n0": [3, 7], "n1": [3]}
    assert labels_of({"n0": "rock;jazz", "n1": "Rock", "n2": "rock"})["n1"] == ["rock"]


@pytest.mark.parametrize(
    "values",
    [
        ["Portland, OR", "Salem, OR", "Portland, ME", "Salem, MA"],
        ["Yes", "No", "Yes, often", "No, never"],
        ["Animal;Bird", "Animal;Fish", "Plant;Tree"],
        ["0|0", "0|1", "1|1"],
        ["1", "1,5", "2", "2,5", "5"],
        ["[0, 10]", "[10, 20]"],
    ],
)
def test_a_mark_alone_makes_no_tags(values):
    assert split_tags(values) is None
    assert set(labels_of(dict(zip(IDS, values * 5, strict=False))).values()) == set(values)


def test_repeated_ids_are_tags_if_many_and_asked_about_if_few():
    assert labels_of(LONG) == nw.read(RING, LONG, "term", id="id")[1] == TAGS
    few = pd.DataFrame({"id": ["n0", "n0", "n1"], "term": ["binding, DNA", "b", "b"]})
    for read in (
        lambda **more: labels_of(few, **more),
        lambda **more: nw.read(RING, few, "term", id="id", **more)[1],
    ):
        with pytest.raises(nw.InputError, match=r"'n0' has two different.*multi_label=True"):
            read()
        assert read(multi_label=True) == {"n0": ["b", "binding, DNA"], "n1": ["b"]}
    second_opinions = pd.DataFrame({"id": IDS[:30] * 2, "y": list("abc" * 10 + "abc" * 7 + "bca" * 3)})
    with pytest.raises(nw.InputError, match="multi_label=True"):
        labels_of(second_opinions)


def test_several_target_columns(save):
    path = save(
        "n.csv", "id,cat,dog,vip,size,age\nn0,yes,0,x,big,3\nn1,No,0,,,4\nn2,,,,,5\nn3,NA,1,,small,6\n"
    )
    expected = {"n0": ["cat", "size=big", "vip"], "n1": [], "n3": ["dog", "size=small"]}
    network, labels = nw.read(RING, path, ["cat", "dog", "vip", "size"], id="id")
    assert (labels, list(network.features.columns)) == (expected, ["age"])
    assert labels_of(path, target=["size", "vip", "dog", "cat"]) == expected
    with pytest.raises(nw.InputError, match="'y' looks like a measurement"):
        nw.read(RING, pd.DataFrame({"id": IDS, "x": 1, "y": RNG.random(3000)}), ["x", "y"])


def test_numbers_in_any_spelling(save):
    rows = "".join(f"n{at};1.{at:03},5 €\n" for at in range(30))
    network, labels = nw.read(RING, labels=save("y.csv", f"id;y\n{rows}n30;NA\nn31;#DIV/0!\n"))
    assert labels == {f"n{at}": 1000.5 + at for at in range(30)}
    assert "numbers from 1,000.5 to 1,029.5, median 1,015" in " ".join(str(network.reading).split())
    with pytest.raises(nw.InputError, match="row 32: y is 'lots', which is not a number"):
        labels_of(save("y.csv", f"id;y\n{rows}n30;lots\n"))
    assert labels_of(save("y.csv", "id;y\nn0;1,500\nn1;2,500\n")) == {"n0": 1.5, "n1": 2.5}


def test_few_values_stay_classes_and_convert():
    assert labels_of({"n0": "1,5", "n1": "2"}) == {"n0": "1,5", "n1": "2"}
    found = as_floats(["1,5", "$2", "5%", "NA", None, True, 1.234], IDS, "y")
    np.testing.assert_array_equal(found, [1.5, 2, 5, np.nan, np.nan, 1, 1.234])
    for odd in ("lots", np.inf):
        with pytest.raises(nw.InputError, match=f"Node 'n1': y is '{odd}'"):
            as_floats([1, odd], IDS, "y")


@pytest.mark.parametrize(
    ("name", "values", "measured"),
    [
        ("label", RNG.integers(18, 82, 3000), True),
        ("label", RNG.integers(18, 82, 40), True),
        ("label", RNG.normal(40, 18, 3000).clip(0).astype(int), True),
        ("age", RNG.integers(0, 90, 300), True),
        ("label", RNG.lognormal(3, 1.5, 500).astype(int), True),
        ("label", RNG.integers(10_000, 99_999, 300), True),
        ("n_classes", RNG.poisson(9, 500), True),
        ("label", RNG.random(8), True),
        ("label", RNG.integers(0, 1000, 3000), False),
        ("label", RNG.integers(0, 1000, 200), False),
        ("label", RNG.integers(0, 10, 300), False),
        ("label", RNG.zipf(1.5, 3000) % 60, False),
        ("stars", RNG.integers(2, 11, 300) / 2, False),
        ("community", RNG.integers(500, 90_000, 300), False),
        ("age_group", RNG.integers(18, 40, 300), False),
        ("label", RNG.choice(RNG.integers(10_000, 99_999, 70), 500), False),
    ],
)
def test_a_measurement_is_read_as_floats_and_is_no_class(save, name, values, measured):
    given = pd.Series(values, IDS[: len(values)], name=name)
    network, from_file = nw.read(RING, labels=save("y.csv", given.to_csv(index_label="id")))
    assert {type(value) for value in from_file.values()} == {float if measured else str}
    assert [float(value) for value in from_file.values()] == given.tolist()
    for labels in (from_file, nw.GivenLabels(given.to_dict(), name=name)):
        if measured:
            with pytest.raises(nw.InputError, match=r"measurement.*regress.*as_classes=True"):
                Labels.of(network, labels)
        else:
            assert Labels.of(network, labels).class_count == given.nunique()


@pytest.mark.parametrize(
    ("values", "name", "codes"),
    [
        ([0, 1], "y", True),
        ([1, 2, 3], "ticket_type", True),
        ([1, 2, 3], "stars", False),
        ([1, 2, 3], "class_size", False),
    ],
)
def test_class_codes_are_told_from_small_numbers(values, name, codes):
    assert look_like_class_codes(np.array(values * 5, float), name) is codes


@pytest.mark.parametrize("header", ["", "gene\n", "gene symbol\n", "# my list\n"])
@pytest.mark.parametrize(
    "ids", [["n1", "n2", "n3"], ["Paris", "New York", "San Luis Obispo"], ["1", "2", "3"]]
)
def test_a_list_of_ids_gives_positives(save, header, ids):
    edges = pd.DataFrame({"source": ids, "target": "hub"})
    for source in (save("list.txt", header + "\n".join([*ids, "99"])), [*ids, "99"], {*ids, "99"}):
        network, labels = nw.read(edges, labels=source)
        assert (labels, labels.copy().only_positives) == (dict.fromkeys(ids, "positive"), True)
        assert "skipped 1 of 4 labelled ids, which the network lacks ('99')" in " ".join(
            str(network.reading).split()
        )


def test_what_is_no_list_of_ids(save):
    files = [str(save(f"{node}.csv", f"id,label\n{node},x\n")) for node in ("n0", "n1")]
    assert (labels_of(files), labels_of(files).only_positives) == ({"n0": "x", "n1": "x"}, False)
    with pytest.raises(nw.InputError, match="2 of 3 labelled ids are not in the network"):
        labels_of(["n0", "q", "r"])
    with pytest.raises(nw.InputError, match="looks like labels alone"):
        nw.read([(0, 1), (1, 2)], labels=[0, 1] * 10)
