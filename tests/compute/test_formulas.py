import numpy as np
import pytest
import scipy.sparse as sp

from nodewise.compute.formulas import compute


def test_a_formula_equals_numpy_and_broadcasts_over_folds():
    rng = np.random.default_rng(0)
    x, degree, matrices = rng.random((5, 2, 3), "f4"), rng.random((5, 1), "f4"), rng.random((2, 3, 4), "f4")
    terms, slopes = (
        sp.random_array((5, 7), density=0.5, rng=0, dtype="f4").tocsr(),
        rng.random((7, 2, 3), "f4"),
    )
    values = {"x": x, "degree": degree, "matrices": matrices, "terms": terms, "slopes": slopes}
    for text, expected in {
        "x / sum(x) - -sum(x) * degree": x / x.sum(2, keepdims=True)
        + x.sum(2, keepdims=True) * degree[:, None],
        "join(x[-1:], degree > 0.5)": np.dstack([x[..., -1:], np.repeat(degree[:, None] > 0.5, 2, axis=1)]),
        "by_fold(x, matrices)": np.einsum("nfc,fcd->nfd", x, matrices),
        "terms @ slopes": np.einsum("nt,tfc->nfc", terms.toarray(), slopes),
    }.items():
        found = compute(text, values)
        np.testing.assert_allclose(found, expected, rtol=1e-5)
        assert found.dtype == np.float32


@pytest.mark.parametrize("text", ["x.shape", "open('f')", "[x]", "lambda: 1", "x ** x", "x[0]", "eval(x)"])
def test_a_formula_is_only_arithmetic(text):
    with pytest.raises((ValueError, KeyError)):
        compute(text, {"x": np.ones((2, 2))})
