"""The same values mean the same through ``read`` and through ``Network``."""

import datetime
import inspect
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

import nodewise as nw
from nodewise.features.encoding import encoded
from nodewise.io.options import Options, keyword_of


def through_read(column):
    return nw.read(None, pd.DataFrame({"id": range(len(column)), "x": column}))[0]


def through_network(column):
    return nw.Network(np.zeros((len(column),) * 2), pd.DataFrame({"x": column}))


@pytest.mark.parametrize("build", [through_read, through_network])
class TestEitherWay:
    def test_dates_in_several_spellings(self, build):
        spelt = ["2024-01-02"] * 250 + ["31/01/2024", "03/02/2024", "5 Mar 2024", "2024/04/01"]
        dates = build(spelt).features.table["x"].dt.strftime("%F").tolist()
        assert dates[-5:] == ["2024-01-02", "2024-01-31", "2024-02-03", "2024-03-05", "2024-04-01"]

    def test_numbers_held_as_text(self, build):
        values = build(["1,234.5", "n/a", "$7", " 2.5"]).features.table["x"]
        np.testing.assert_array_equal(values, [1234.5, np.nan, 7, 2.5])

    @pytest.mark.parametrize("held_as", [str, datetime.date.fromisoformat, datetime.datetime.fromisoformat])
    def test_dates_far_from_today_keep_their_order(self, build, held_as):
        days = ["0001-01-01", "1600-05-01", "2020-01-01", "2021-01-01", "9999-12-31"]
        numbers = encoded(build(pd.Series(map(held_as, days), dtype=object))).numbers
        assert (np.diff(numbers[:, 0]) > 0).all()

    @pytest.mark.parametrize(("values", "count"), [(["Red", "red", "blue"], 2), (["AA", "Aa", "aa"], 3)])
    def test_case_tells_categories_apart_only_in_codes(self, build, values, count):
        assert len(encoded(build(values * 5)).term_names) == count


def test_a_matrix_keeps_the_larger_weight_and_a_list_adds_up():
    matrix = np.array([[0, 2, 0], [3, 0, 0], [0, 1, 0]])
    expected = [[0, 3, 0], [3, 0, 1], [0, 1, 0]]
    assert nw.Network(matrix).adjacency.toarray().tolist() == expected
    assert nw.read(matrix, directed=False)[0].adjacency.toarray().tolist() == expected
    rows = pd.DataFrame({"source": [0, 1], "target": [1, 0], "weight": [2, 3]})
    assert nw.read(rows)[0].adjacency[0, 1] == 5


def test_read_declares_and_documents_every_option():
    keywords = inspect.signature(nw.read).parameters
    for field in fields(Options):
        assert keywords[keyword_of(field)].default == (None if field.default == () else field.default)
        assert f" {keyword_of(field)}: " in nw.read.__doc__
