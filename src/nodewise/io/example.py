"""A made-up phone company's customers: who calls whom, and what the company knows of each."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from nodewise.compute.types import Array


class _Segment(NamedTuple):
    share: float
    age: float
    spend: float
    plans: tuple[float, ...]
    topics: tuple[str, ...]


_PLANS = ("prepaid", "basic", "unlimited", "shared")
_SEGMENTS = {
    "family": _Segment(
        0.36,
        42,
        58,
        (0.1, 0.3, 0.25, 0.35),
        ("a second line", "parental controls", "a tablet for the kids", "holiday roaming"),
    ),
    "business": _Segment(
        0.26,
        41,
        78,
        (0.05, 0.25, 0.5, 0.2),
        ("a VAT invoice", "roaming for a conference", "call forwarding", "the office router"),
    ),
    "student": _Segment(
        0.23,
        29,
        36,
        (0.4, 0.3, 0.2, 0.1),
        ("the campus discount", "more streaming data", "a cracked screen", "a late payment"),
    ),
    "retired": _Segment(
        0.15,
        60,
        33,
        (0.3, 0.5, 0.1, 0.1),
        ("a paper bill", "the landline", "voicemail setup", "a simpler handset"),
    ),
}
_OPENINGS = ("Asked about", "Called about", "Wrote in about", "Needs help with", "Complained about")
_ENDINGS = ("", "", "; solved", "; will call back", "; passed to the shop")
_CITIES = ("Leeds", "Bristol", "Glasgow", "Cardiff", "Belfast", "Norwich")
_FIRST_NAMES = """Ada Amir Bea Bruno Chen Cora Dara Dev Eli Esme Farah Finn Gus Hana Hugo Ines Ivo Jade Jun
Kofi Lena Luis Mateo Mei Nia Noor Omar Otto Pia Ravi Rosa Sara Sven Tara Tom Uma Vik Wen Yara Zoe"""
_LAST_NAMES = """Adeyemi Ali Berg Brown Costa Das Diaz Evans Fischer Fox Gupta Haddad Hill Ito Jones Kaya Khan
Kim Lee Lopez Mensah Moreau Murphy Novak Okafor Park Patel Quinn Reid Rossi Sato Silva Singh Walsh Wu Young"""
_INTERESTS = {
    "family": ("films", "gaming"),
    "business": ("travel", "news"),
    "student": ("music", "gaming"),
    "retired": ("news", "gardening"),
}
_CIRCLE = 12
"""The mean size of a circle of people who call each other."""


def customers(
    count: int = 1500, labelled: int = 150, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame, "pd.Series[str]"]:
    """The edge list, the node table with a mostly empty ``segment``, and every customer's true segment."""
    rng = np.random.default_rng(seed)
    names, segments = np.array(list(_SEGMENTS)), list(_SEGMENTS.values())
    shares = [segment.share for segment in segments]
    circle = rng.integers(count // _CIRCLE, size=count)
    usual = rng.choice(len(segments), count // _CIRCLE, p=shares)[circle]
    truth = np.where(rng.random(count) < 0.85, usual, rng.choice(len(segments), count, p=shares))
    own = [segments[code] for code in truth]
    ids = np.array([f"C{number}" for number in rng.choice(np.arange(10_000, 100_000), count, replace=False)])

    def ticket(segment: _Segment) -> str:
        about = segment if rng.random() < 0.5 else segments[rng.integers(len(segments))]
        return f"{rng.choice(_OPENINGS)} {rng.choice(about.topics)}{rng.choice(_ENDINGS)}"

    age = np.clip(rng.normal([segment.age for segment in own], 12), 18, 92).round()
    nodes = pd.DataFrame(
        {
            "id": ids,
            "name": [f"{rng.choice(_FIRST_NAMES.split())} {rng.choice(_LAST_NAMES.split())}" for _ in own],
            "age": pd.array(np.where(rng.random(count) < 0.1, np.nan, age), "Int64"),
            "city": rng.choice(_CITIES, count // _CIRCLE)[circle],
            "plan": [rng.choice(_PLANS, p=segment.plans) for segment in own],
            "monthly_spend": (rng.lognormal(0, 0.55, count) * [segment.spend for segment in own]).round(2),
            "joined": (np.datetime64("2016-01-01") + rng.integers(3000, size=count)).astype(str),
            "last_ticket": [ticket(segment) if rng.random() < 0.7 else "" for segment in own],
            "segment": np.where(rng.permutation(count) < labelled, names[truth], ""),
        }
    )
    pairs, close = _calls(rng, circle, truth)
    edges = pd.DataFrame(
        {
            "source": ids[pairs[:, 0]],
            "target": ids[pairs[:, 1]],
            "weight": 1 + rng.poisson(np.where(close, 4, 2)),
        }
    )
    return edges, nodes, pd.Series(names[truth], index=ids)


def other_labels(
    edges: pd.DataFrame, nodes: pd.DataFrame, segments: "pd.Series[str]", labelled: int = 400, seed: int = 1
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Label files for some of the ``customers``: a skewed ``lifetime_value``, and ``interests`` as tags."""
    rng, count = np.random.default_rng(seed), len(nodes)
    ends = tuple(segments.index.get_indexer(pd.Index(edges[end])) for end in ("source", "target"))
    calls = sp.csr_array((edges["weight"].to_numpy(float), ends), (count, count))
    calls = calls + calls.T + sp.eye_array(count)

    def shared_by_friends() -> Array:
        taste = rng.normal(size=count)
        for _ in range(3):
            taste = calls @ taste / calls.sum(axis=1)
        return np.asarray(taste / taste.std())

    def sample(name: str, values: Any) -> pd.DataFrame:
        rows = np.sort(rng.choice(count, labelled, replace=False))
        return pd.DataFrame({"id": nodes["id"], name: values}).iloc[rows]

    years = (pd.Timestamp("2025-01-01") - pd.to_datetime(nodes["joined"])).dt.days / 365
    loyalty = np.exp(0.5 * shared_by_friends() + rng.normal(0, 0.25, count))
    value = (12 * nodes["monthly_spend"] * years**0.5 * loyalty).round(2)

    tags = np.array(sorted({"sport", *(tag for usual in _INTERESTS.values() for tag in usual)}))
    keenness = np.array([np.isin(tags, _INTERESTS[segment]) for segment in segments]) * 1.5
    keenness += np.column_stack([shared_by_friends() for _ in tags]) + rng.normal(0, 0.5, keenness.shape)
    keenness[:, tags == "gaming"] += (nodes["plan"] == "unlimited").to_numpy(float)[:, None]
    has = (keenness > 1.3) | (keenness == keenness.max(axis=1, keepdims=True))
    return sample("lifetime_value", value), sample("interests", [";".join(tags[row]) for row in has])


def _calls(rng: np.random.Generator, circle: Array, truth: Array) -> tuple[Array, Array]:
    """Pairs, and which of them share a circle. Other calls go to the caller's segment or to anyone."""
    activity = rng.pareto(2.5, len(circle)) + 1
    callers = rng.choice(len(circle), 4 * len(circle), p=activity / activity.sum())
    found = set()
    for caller, kind in zip(callers, rng.random(len(callers)), strict=True):
        reach = circle == circle[caller] if kind < 0.5 else (truth == truth[caller]) | (kind > 0.7)
        if (callee := rng.choice(np.flatnonzero(reach))) != caller:
            found.add((min(caller, callee), max(caller, callee)))
    pairs = np.array(sorted(found))
    return pairs, circle[pairs[:, 0]] == circle[pairs[:, 1]]
