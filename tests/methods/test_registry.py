import pytest
from graphs import planted, some_labels

import nodewise as nw
from nodewise import methods
from nodewise.methods.registry import resolve_method


def test_a_name_builds_the_self_tuning_method():
    assert resolve_method("SVM-G-A") == methods.EmbeddingSVM(methods.Geary(), uses_features=False)
    assert resolve_method("asvm-ax:logistic") == methods.AutocovariateSVM(classifier="logistic")


@pytest.mark.parametrize("name", ["svm-l-ax:GaussianNB", "svm-x:RidgeClassifier", "ica:logistic"])
def test_a_suffix_swaps_the_classifier(name):
    adjacency, features, truth = planted(90, signal=3)
    prediction = nw.classify(nw.Network(adjacency, features), some_labels(truth, 45), name)
    assert (prediction.labels == truth).mean() > 0.85


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("svm-bop-ax", "Did you mean 'svm-bopm-ax'"),
        ("ctk-a:logistic", "no classifier to swap"),
        ("svm-x:RandomForest", "Did you mean 'RandomForestClassifier'"),
        ("svm-x:VotingClassifier", "needs arguments"),
    ],
)
def test_a_wrong_name_gets_a_remedy(name, message):
    with pytest.raises(nw.InputError, match=message):
        resolve_method(name)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (methods.FeatureSVM, {"C": 0}),
        (methods.FeatureSVM, {"classifier": "forest"}),
        (methods.EmbeddingSVM, {"embedding": "moran"}),
        (methods.BagOfPaths, {"theta": -1}),
        (methods.DoubleKernelSVM, {"alpha": 1}),
        (methods.SpatialAutoregression, {"rho": 1}),
    ],
)
def test_an_impossible_parameter_is_refused(kind, options):
    with pytest.raises(nw.InputError, match=next(iter(options))):
        kind(**options)
