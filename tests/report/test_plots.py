"""The plots draw the numbers that the results hold."""

import matplotlib as mpl
import numpy as np
import pytest
import scipy.sparse as sp
from graphs import planted, some_labels
from scipy.spatial import KDTree

import nodewise as nw
from nodewise.report import layout, plots
from nodewise.report.palette import CLASS_COLOURS
from nodewise.report.plots.network import colouring


@pytest.fixture(scope="module")
def prediction():
    adjacency, _, truth = planted(240, alike=0.7)
    return nw.classify(nw.Network(adjacency), some_labels(truth, 100), "ctk-a")


def test_each_dot_has_the_colour_of_its_class(prediction):
    dots = plots.network(prediction).axes[0].collections[-1]
    pairs = set(zip(prediction.labels, map(mpl.colors.to_hex, dots.get_facecolor()), strict=True))
    assert sorted(colour for _, colour in pairs) == sorted(CLASS_COLOURS[:3])


def test_the_confusion_diagonal_is_the_recall(prediction):
    shares = plots.confusion(prediction).axes[0].collections[0].get_array()
    assert np.diag(shares).tolist() == pytest.approx(list(prediction.assessment.recall.values()))


def test_the_histogram_counts_predictions_and_not_given_labels(prediction):
    assert sum(bar.get_height() for bar in plots.confidence(prediction).axes[0].patches) == 140


def test_the_learning_curve_ends_at_the_stated_accuracy(prediction):
    counts, accuracies = plots.learning_curve(prediction).axes[0].lines[0].get_data()
    assert (list(counts), accuracies[-1]) == ([12, 25, 50, 100], prediction.estimated_accuracy)


def test_many_classes_are_cut_to_the_largest():
    adjacency, _, truth = planted(400, classes=40)
    labels = {node: code for node, code in enumerate(truth) if code >= 28 or node < 120}
    axes = plots.confusion(nw.classify(nw.Network(adjacency), labels, "ctk-a")).axes[0]
    assert [tick.get_text() for tick in axes.get_yticklabels()] == list(map(str, range(28, 40)))


def test_a_plot_of_some_classes_says_so_and_keeps_their_names_apart():
    """The largest classes have few links, and the most linked are small."""
    sizes = [12] * 8 + [4] * 12
    blocks = [np.eye(size, k=1) * (np.arange(size) == 1) if size > 4 else np.ones((4, 4)) for size in sizes]
    names = [f"Department of telecommunications, office {code:02}" for code in range(20)]
    labels = dict(enumerate(np.repeat(names, sizes).tolist()))
    diagnosis = nw.diagnose(nw.Network(sp.block_diag(blocks)), labels, permutations=1)
    mixing = plots.mixing(diagnosis)
    assert [tick.get_text()[-2:] for tick in mixing.axes[0].get_yticklabels()] == [n[-2:] for n in names[8:]]
    assert mixing.get_suptitle() == "12 of 20 classes: the most linked"
    for plot in (plots.autocorrelation, plots.measure_by_class):
        assert plot(diagnosis).get_suptitle().startswith("12 of 20 classes")


def test_a_plot_of_all_classes_claims_no_cut_and_no_axis_passes_the_whole(prediction):
    assert plots.confusion(prediction).get_suptitle() == ""
    adjacency, _, truth = planted(240, alike=1)
    perfect = plots.learning_curve(nw.classify(nw.Network(adjacency), some_labels(truth, 100), "ctk-a"))
    assert perfect.axes[0].get_ylim()[1] == 1


def test_ordered_classes_keep_their_order_and_darken():
    adjacency, _, truth = planted(90)
    steps = np.array(["low", "medium", "high"])
    ordered = nw.classify(nw.Network(adjacency), some_labels(steps[truth], 45), "ctk-a", order=list(steps))
    assert [tick.get_text() for tick in plots.confusion(ordered).axes[0].get_yticklabels()] == list(steps)
    lightness = [sum(mpl.colors.to_rgb(colour)) for colour in colouring(ordered)[1]]
    assert lightness == sorted(lightness, reverse=True)


def test_a_plot_displays_itself_and_leaves_the_users_style_alone(prediction):
    before = dict(mpl.rcParams.copy())
    assert "Stated confidence" in plots.reliability(prediction)._repr_svg_()
    assert dict(mpl.rcParams.copy()) == before


def test_a_large_network_is_drawn_in_part_with_its_communities_apart():
    adjacency, _, truth = planted(6000, alike=0.95)
    nodes, places, edges, spacing = layout.drawing(nw.Network(adjacency))
    assert len(set(nodes)) == layout.MOST_NODES <= len(edges)
    assert adjacency[nodes[edges[:, 0]], nodes[edges[:, 1]]].all()
    distances, nearest = KDTree(places).query(places, [2])
    assert np.mean(truth[nodes[nearest[:, 0]]] == truth[nodes]) > 0.6
    assert distances.min() > spacing / 2


@pytest.mark.parametrize("size", [1, 2, 1500])
def test_a_network_without_links_can_be_drawn(size):
    assert np.isfinite(layout.drawing(nw.Network(sp.csr_array((size, size)))).places).all()
