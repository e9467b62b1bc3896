from xml.etree import ElementTree

import numpy as np
import pytest

import nodewise as nw
from nodewise.io import markup


def random_element(rng, depth=0):
    element = ElementTree.Element(
        rng.choice(["a", "b"]), {name: f"é<{rng.integers(9)}>/" for name in "pq" if rng.random() < 0.5}
    )
    element.text = rng.choice(["", "x & y", "/>", "ж" * 40])
    element.tail = rng.choice(["", "\n "]) if depth else ""
    element.extend(random_element(rng, depth + 1) for _ in range(rng.integers(4 - min(depth, 3))))
    return element


@pytest.mark.parametrize("seed", range(20))
def test_the_columns_say_what_a_tree_says(seed, monkeypatch):
    monkeypatch.setattr(markup, "_BYTES_AT_ONCE", 7 + seed)
    root = random_element(np.random.default_rng(seed))
    xml, tree = markup.parse(ElementTree.tostring(root, "unicode").encode(), "test"), list(root.iter())
    everything = np.arange(len(tree))
    parents = {child: at for at, parent in enumerate(tree) for child in parent}
    assert xml.parents.tolist() == [parents.get(element, -1) for element in tree]
    assert [text.strip() for text in xml.text(everything).to_pylist()] == [element.text for element in tree]
    assert xml.records(everything, "p", "q") == [(element.get("p"), element.get("q")) for element in tree]
    for at, element in enumerate(tree):
        inside = [tree.index(other) for other in element.iter("b") if other is not element]
        assert xml.named("b", inside=at).tolist() == inside


def with_doctype(doctype, name="a"):
    node = f'<node id="n"><data key="k">{name}</data></node>'
    return f"<!DOCTYPE graphml {doctype}><graphml><graph>{node}</graph></graphml>"


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY e SYSTEM "secret.txt">]',
        '[<!ENTITY % p SYSTEM "secret.txt"> %p;]',
        '[<!ENTITY d "aaaa"><!ENTITY e "&d;&d;&d;&d;">]',
        f'[<!ENTITY e "{"a" * 1000}">]',
        'SYSTEM "entities.dtd"',
    ],
    ids=range(5),
)
def test_no_entity_is_fetched_or_grows(save, tmp_path, monkeypatch, doctype):
    monkeypatch.chdir(tmp_path)
    save("secret.txt", "secret"), save("entities.dtd", '<!ENTITY e "secret">')
    with pytest.raises(nw.InputError, match="never expanded"):
        nw.read(save("g.graphml", with_doctype(doctype, "&e;")))


def test_a_harmless_doctype_is_no_obstacle(save):
    for text in (with_doctype('SYSTEM "graphml.dtd"', "ACME"), with_doctype('[<!ENTITY e "ACME">]', "&e;")):
        assert nw.read(save("g.graphml", text), target="k")[1] == {"n": "ACME"}


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("Shift_JIS", "東京"), ("windows-1251", "Иван"), ("UTF-16", "Иван"), ("ISO-8859-1", "Zoë")],
)
def test_the_declared_encoding_counts(save, tmp_path, encoding, name):
    text = f'<?xml version="1.0" encoding="{encoding}"?><graphml><graph><node id="{name}"/></graph></graphml>'
    network, _ = nw.read(save("g.graphml", text.encode(encoding)))
    assert list(network.ids) == [name]
    assert ElementTree.fromstring(network.reading.graph.document.content)[0][0].get("id") == name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<graphml><graph>\n<node id='a'></graph></graphml>", "mismatched tag: line 2"),
        ("<graphml/>", "has no <graph>"),
        ("<graphml><graph/></graphml>", "no nodes and no edges"),
        ("<gexf><graph/></gexf>", "no nodes and no edges"),
        ("<graph><node id='a'/></graph>", "is XGMML"),
        ("<graphml><graph><node/></graph></graphml>", "node 1: it has no id"),
        ("<gexf><graph><edges><edge source='a'/></edges></graph></gexf>", "edge 1: it has no target"),
        ("<graphml><graph>\n<hyperedge/></graph></graphml>", "has hyperedges"),
    ],
)
def test_bad_documents_are_refused(save, content, message):
    with pytest.raises(nw.InputError, match=message):
        nw.read(save("g.graphml", content))
