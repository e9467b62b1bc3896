import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfTransformer

from nodewise import InputError, Network
from nodewise.data.columns import roles_of
from nodewise.features import encoding
from nodewise.features.encoding import Encoder, encoded
from nodewise.io.example import customers

RNG = np.random.default_rng(0)
GAUSSIAN = RNG.normal(5, 3, (400, 50))
BINARY = (RNG.random((400, 60)) < 0.3).astype(float)
COUNTS = RNG.poisson(0.2, (400, 80)) * RNG.lognormal(size=(400, 80))
SIGNED = COUNTS * RNG.choice([-1, 1], COUNTS.shape)
MIXED = np.hstack([GAUSSIAN[:, :2], BINARY, np.zeros((400, 1)), np.ones((400, 1))])


def network(features, **options):
    count = features.shape[0] if "ids" not in options else len(options["ids"])
    return Network(sp.csr_array((count, count)), features, **options)


def numbers_and_terms(features):
    found = encoded(network(features))
    return np.hstack([found.numbers, found.terms.toarray()])


def test_gaussian_columns_are_standardised_linearly():
    np.testing.assert_allclose(
        numbers_and_terms(GAUSSIAN), (GAUSSIAN - GAUSSIAN.mean(0)) / GAUSSIAN.std(0), atol=1e-5
    )


def test_a_bag_of_words_is_tf_idf():
    np.testing.assert_allclose(
        numbers_and_terms(BINARY), TfidfTransformer().fit_transform(BINARY).toarray(), atol=1e-6
    )


@pytest.mark.parametrize("matrix", [GAUSSIAN, BINARY, COUNTS, SIGNED, MIXED, COUNTS[:, :5]], ids=range(6))
def test_units_and_storage_change_nothing(matrix):
    expected, rescaled = numbers_and_terms(matrix), matrix * 10.0 ** RNG.integers(-9, 9, matrix.shape[1])
    for other in (rescaled, sp.coo_matrix(rescaled), pd.DataFrame(matrix), matrix.astype(np.float32)):
        np.testing.assert_allclose(numbers_and_terms(other), expected, atol=1e-4)


def test_measurements_beside_terms_stay_measurements():
    found = encoded(network(MIXED))
    assert (found.number_names, found.terms.shape[1]) == (("feature 0", "feature 1"), 60)
    assert encoded(network(SIGNED)).terms.min() == 0


def test_tails_are_tamed_and_gaps_get_the_mean():
    income = RNG.lognormal(10, 2, 400)
    income[:3] = np.nan, np.inf, 1e30
    column = numbers_and_terms(income)[:, 0]
    assert column[:2].tolist() == [0, 0]
    assert column[3:].std() > 0.3
    np.testing.assert_array_equal(np.argsort(column[2:], kind="stable")[-50:], np.argsort(income[2:])[-50:])
    np.testing.assert_allclose(numbers_and_terms(income * 1.8 + 32)[:, 0], column, atol=1e-4)


def test_each_kind_of_column_gets_its_role():
    table = customers(300, 10)[1].assign(
        joined=lambda frame: pd.to_datetime(frame["joined"]),
        tags=[";".join(RNG.choice(list("abcdef"), 3)) for _ in range(300)],
        lists=[["a", "b"], []] * 150,
        row=range(300),
        store_id=np.arange(300) % 7,
        country="UK",
    )
    assert {
        name: str(column) for name, column in roles_of(table.drop(columns=["segment", "last_ticket"])).items()
    } == {
        "id": "ignored (identifier)",
        "name": "text",
        "age": "number",
        "city": "category",
        "plan": "category",
        "monthly_spend": "number",
        "joined": "date",
        "tags": "tokens",
        "lists": "tokens",
        "row": "ignored (identifier)",
        "store_id": "category",
        "country": "ignored (constant)",
    }


def test_words_and_categories_share_a_row_of_unit_length():
    table = pd.DataFrame(
        {
            "bio": ["Red fox!", "red hen 中国", "a FOX, a hen 中", "fox once"],
            "town": ["Ely", "ely", "Rye", "Rye"],
        }
    )
    found = encoded(network(table))
    assert set(found.term_names) == {"bio: red", "bio: fox", "bio: hen", "bio: 中", "town=Ely", "town=Rye"}
    np.testing.assert_allclose((found.terms**2).sum(axis=1), 1, atol=1e-6)


def test_a_column_of_vectors_is_an_embedding():
    table = pd.DataFrame({"embedding": list(GAUSSIAN[:, :3])})
    np.testing.assert_allclose(numbers_and_terms(table), numbers_and_terms(GAUSSIAN[:, :3]), atol=1e-5)


def test_an_encoder_fitted_on_a_sample_serves_any_partition(monkeypatch):
    monkeypatch.setattr(encoding, "FITTED_ROWS", 100)
    whole = network(customers(300, 10)[1])
    part = pickle.loads(pickle.dumps(Encoder.fit(whole.features))).transform(
        whole.features.take(slice(40, 45))
    )
    np.testing.assert_array_equal(part.numbers, encoded(whole).numbers[40:45])
    np.testing.assert_array_equal(part.terms.toarray(), encoded(whole).terms[40:45].toarray())


def test_the_callers_data_is_copied_and_left_alone():
    for given in (GAUSSIAN.copy(), sp.csr_array(COUNTS)):
        values = given.data if sp.issparse(given) else given
        before, kept = values.copy(), network(given)
        encoded(kept)
        np.testing.assert_array_equal(values, before)
        values[:] = 0
        assert kept.features.matrices[0].values.sum() != 0


def test_a_frame_indexed_by_the_ids_is_matched_by_id():
    frame = pd.DataFrame({"x": [60, 40, 20]}, index=[6, 4, 2])
    for ids in ([4, 2, 6], ["4", "2", "6"]):
        assert network(frame, ids=ids).features.table["x"].tolist() == [40, 20, 60]
    assert network(frame.reset_index(drop=True), ids=[2, 0, 1]).features.table["x"].tolist() == [60, 40, 20]
    with pytest.raises(InputError, match="holds none of the ids"):
        network(frame.set_axis(list("abc")), ids=list("xyz"))
    with pytest.raises(InputError, match="3 rows for 2 nodes"):
        network(np.ones((3, 1)), ids=[1, 2])
