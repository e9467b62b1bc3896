"""What a node column is taken for, by itself and on the user's word."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import nodewise as nw
from nodewise.features.encoding import encoded

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "id": range(200),
        "zip": RNG.choice([2134, 98101, 10001], 200),
        "AreaCode": RNG.choice([212, 415, 617], 200),
        "phone": 2_125_550_000 + np.arange(200) * 7,
        "where": RNG.choice([98101, 98052, 98117], 200),
        "zip_income": RNG.choice([51441, 48867, 30287], 200),
        "plan": RNG.choice([10_000, 25_000, 50_000], 200),
        "lines_of_code": RNG.integers(50, size=200),
        "phone_calls": RNG.integers(9, size=200),
        "seen": RNG.choice([20240131, 20240201], 200),
        "size": RNG.choice(["007", "012"], 200),
        "words": RNG.choice(["a b", "b c"], 200),
    }
)


@pytest.fixture(params=["file", "frame"])
def network_of(request, save):
    def network_of(table, **options):
        if request.param == "file":
            return nw.read(None, save("n.csv", table.to_csv(index=False)), **options)[0]
        return nw.Network(sp.csr_array((len(table), len(table))), table.drop(columns="id"), **options)

    return network_of


def test_codes_are_no_quantities(network_of):
    features = network_of(TABLE).features
    assert features.named("category") == ["AreaCode", "size", "where", "words", "zip"]
    assert features.named("ignored") == ["phone"]
    assert features.named("number") == ["lines_of_code", "phone_calls", "plan", "seen", "zip_income"]


def test_a_role_can_be_chosen(network_of):
    roles = {
        "zip": "number",
        "plan": "category",
        "seen": "date",
        "size": "number",
        "words": "tokens",
        "where": "text",
    }
    network = network_of(TABLE, roles=roles)
    assert {name: network.features.columns[name].role for name in roles} == roles
    assert set(network.features.table["size"]) == {7, 12}
    assert set(network.features.table["seen"]) == {pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")}
    assert sum(name.startswith("words") for name in encoded(network).term_names) == 3


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"words": "number"}, r"row \d: words is '. .', which is not a number"),
        ({"words": "date"}, "which is not a date"),
        ({"zip": "categroy"}, "Did you mean 'category'"),
        ({"zipp": "category"}, "Did you mean 'zip'"),
    ],
)
def test_a_role_that_cannot_be_is_refused(network_of, roles, message):
    with pytest.raises(nw.InputError, match=message):
        network_of(TABLE, roles=roles)


def test_the_order_of_columns_changes_nothing(network_of):
    table = TABLE.assign(card_id=[f"c{at}" for at in range(200)])
    one = network_of(table)
    for seed in range(3):
        other = network_of(table.sample(frac=1, axis=1, random_state=seed))
        assert (list(other.ids), other.features.columns) == (list(one.ids), one.features.columns)
        pd.testing.assert_frame_equal(other.features.table, one.features.table, check_like=True)


def test_other_dates_that_disagree_settle_nothing(save):
    path = save(
        "n.csv", "id,uk,us,open\na,31/01/2024,01/31/2024,01/02/2024\nb,30/01/2024,01/30/2024,03/04/2024\n"
    )
    with pytest.raises(nw.InputError, match="day or the month first"):
        nw.read(None, path)
