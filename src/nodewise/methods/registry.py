"""Methods by name."""

import dataclasses
from typing import Any, NamedTuple

from nodewise import methods
from nodewise.errors import InputError, did_you_mean
from nodewise.methods.base import Method


class Entry(NamedTuple):
    summary: str
    class_name: str
    options: dict[str, Any] | None = None


_EMBEDDINGS = {
    "m": ("Moran", "Moran eigenvectors"),
    "g": ("Geary", "Geary (Laplacian) eigenvectors"),
    "l": ("LocalPCA", "local principal components"),
    "bopm": ("BagOfPathsModularity", "bag-of-paths modularity eigenvectors"),
}

METHODS: dict[str, Entry] = {
    "auto": Entry("finds out how links and features matter, and combines them (the default)", "Auto"),
    "svm-x": Entry("linear SVM on the features alone", "FeatureSVM"),
    "ctk-a": Entry("commute-time kernel: the class that short random walks meet most", "CommuteTimeKernel"),
    "bop-a": Entry("bag-of-paths betweenness: the class whose labels the node lies between", "BagOfPaths"),
    **{
        f"svm-{letter}-{inputs}": Entry(
            f"SVM on {title}{' and the features' * (inputs == 'ax')}",
            "EmbeddingSVM",
            {"embedding": embedding, "uses_features": inputs == "ax"},
        )
        for letter, (embedding, title) in _EMBEDDINGS.items()
        for inputs in ("a", "ax")
    },
    "asvm-ax": Entry("SVM on the features and the neighbours' predicted classes", "AutocovariateSVM"),
    "svm-dk-ax": Entry("SVM on a graph kernel beside a feature kernel", "DoubleKernelSVM"),
    "sar-ax": Entry("spatial autoregression: features plus a pull from neighbours", "SpatialAutoregression"),
    "ica": Entry("iterative classification on measures, features and neighbours", "IterativeClassification"),
    "lbp": Entry("loopy belief propagation with learned class affinities", "BeliefPropagation"),
}


def resolve_method(method: str | Method) -> Method:
    """A method as it is, or the self-tuning method of that name. ``NAME:CLASSIFIER`` swaps its classifier."""
    if isinstance(method, Method):
        return method
    if not isinstance(method, str):
        raise InputError(f"A method is a name or a nodewise.methods.Method, not {type(method).__name__}.")
    name, _, classifier = method.partition(":")
    if (entry := METHODS.get(name.casefold())) is None:
        raise InputError(f"There is no method {name!r}. {did_you_mean(name, METHODS, shown=20)}")
    kind, options = getattr(methods, entry.class_name), dict(entry.options or {})
    if "embedding" in options:
        options["embedding"] = getattr(methods, options["embedding"])()
    if classifier:
        if not dataclasses.is_dataclass(kind) or "classifier" not in kind.__dataclass_fields__:
            raise InputError(f"{name} has no classifier to swap. Leave out ':{classifier}'.")
        options["classifier"] = _classifier(classifier, kind)
    built: Method = kind(**options)
    return built


def _classifier(name: str, kind: Any) -> Any:
    """``logistic``, or a scikit-learn classifier with its default settings, by the name of its class."""
    from sklearn.utils import all_estimators

    known = dict(all_estimators("classifier"))
    if name.casefold() == "logistic":
        return "logistic" if hasattr(kind, "C") else known["LogisticRegression"](max_iter=1000)
    if name not in known:
        raise InputError(f"There is no classifier {name!r}. {did_you_mean(name, ['logistic', *known])}")
    try:
        return known[name]()
    except TypeError:
        raise InputError(f"{name} needs arguments. Build it in Python, and pass it as classifier=.") from None
