"""Views of the features: a node's own, and those of the nodes around it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from nodewise.compute.linalg.low_rank import principal_directions
from nodewise.compute.types import Array
from nodewise.data import Network, per_network
from nodewise.data.columns import Role
from nodewise.data.relations import LINKS
from nodewise.features.encoded import FeatureBlock
from nodewise.features.encoding import encoded
from nodewise.progress import track
from nodewise.views.kernels.view import SAMPLED_ROWS, DenseView, Family, TermView, View
from nodewise.views.samples import sample_of
from nodewise.views.steps.operations import (
    Direction,
    EncodedNumbers,
    EncodedTerms,
    Presence,
    Project,
    Select,
    Spread,
    TermCount,
    formula,
    random_fourier,
)
from nodewise.views.steps.step import Resolution, Step, Workspace
from nodewise.views.walks import Diffusion, Mean

NUMBERS, TERMS = Step(EncodedNumbers()), Step(EncodedTerms())
_MOST_TERMS_SAMPLED = 700_000
_MOST_TERM_VIEWS = 16
_DIFFUSION, _LEFT_TO_DIFFUSE = Diffusion(0.87, 10), 0.005
_MAIN_RANKS = (12, 32)
_MOST_NUMBERS_FOR_FOURIER = 32
_FEWEST_COLUMNS_NORMALISED = 16
"""With fewer, a row's length is too much of what it says to throw away."""


@per_network
def principal_components(network: Network, rank: int) -> Step:
    """Centred, and each block's strongest first. Every block has the same total variance."""
    features, nodes = encoded(network), sample_of(network)
    numbers, terms = network.rows.take(features.numbers, nodes), network.rows.take(features.terms, nodes)
    terms = terms[:: 1 + terms.nnz // _MOST_TERMS_SAMPLED]
    for_numbers = min(numbers.shape[1], max(rank // 2, rank - terms.shape[1]))
    blocks = [numbers[:, b.numbers.start : b.numbers.stop] for b in features.blocks if b.numbers]
    widths = _shared_out(for_numbers, [block.shape[1] for block in blocks])
    matrices, means = [], []
    for sample, width in (
        *zip(blocks, widths, strict=True),
        (terms, min(terms.shape[1], rank - for_numbers)),
    ):
        matrix = principal_directions(sample, width)
        spread = np.sqrt((sample[:: 1 + sample.shape[0] // 2000] @ matrix).var(axis=0).sum())
        matrices.append(matrix / max(float(spread), 1e-3))
        means.append(sample.mean(axis=0) @ matrices[-1])
    of_numbers = block_diag(np.zeros((0, 0), np.float32), *matrices[:-1])
    return NUMBERS.then(Project(of_numbers, matrices[-1], np.concatenate(means).astype(np.float32)), TERMS)


def _shared_out(total: int, wanted: list[int]) -> list[int]:
    """Equal shares, except that what the small ones do not need goes to the others."""
    shares = [0] * len(wanted)
    for place, at in enumerate(np.argsort(wanted, kind="stable")):
        shares[at] = min(wanted[at], (total - sum(shares)) // (len(wanted) - place))
    return shares


@per_network
def leading_components(network: Network, rank: int, count: int) -> Step:
    """The ``count`` strongest principal components."""
    components = principal_components(network, rank)
    sample = network.rows.take(components.block(network), sample_of(network, SAMPLED_ROWS))
    return components.then(Select(np.argsort(-sample.var(axis=0))[:count]))


@per_network
def term_counts(network: Network) -> Array:
    """How many nodes have each term."""
    counts: Array = network.rows.sum(
        lambda _, terms: np.bincount(terms.indices, minlength=terms.shape[1]), encoded(network).terms
    )
    return counts


@per_network
def term_shares(network: Network) -> Array:
    """Each term's share of all the terms' weight."""
    totals: Array = network.rows.sum(lambda _, terms: terms.sum(axis=0), encoded(network).terms)
    shares: Array = totals / max(totals.sum(), 1e-12)
    return shares


@per_network
def text_length(network: Network) -> Step:
    total = network.rows.sum(lambda _, terms: np.log1p(np.diff(terms.indptr)).sum(), encoded(network).terms)
    return TERMS.then(TermCount(float(total) / len(network)))


def numbers_of(network: Network, block: FeatureBlock) -> Step:
    whole = len(block.numbers) == len(encoded(network).number_names)
    return NUMBERS if whole else NUMBERS.then(Select(np.array(block.numbers)))


def _own(work: Workspace, resolution: Resolution) -> Iterator[View]:
    network, features = work.network, encoded(work.network)
    for block in (block for block in features.blocks if block.numbers):
        numbers = numbers_of(network, block)
        is_space = block.role == Role.NUMBER and not block.path
        view = DenseView.fit(block.name, Family.OWN, work, numbers, likeness=0.05, is_space=is_space)
        yield replace(view, path=block.path)
        if len(block.numbers) <= _MOST_NUMBERS_FOR_FOURIER and not block.path:
            # The fewer the columns, the finer the detail that the labels can resolve.
            sample = network.rows.take(work[numbers], sample_of(network, SAMPLED_ROWS))
            fourier = random_fourier(numbers, sample, resolution.rank, min(4, 16 ** (1 / len(block.numbers))))
            yield DenseView.fit(f"{block.name}, Fourier features", Family.OWN, work, fourier, resolution)
    if features.term_names:
        yield from _of_terms(network)
        # Weighting by rarity hides the common terms, and sometimes they are the telling ones.
        common = np.argsort(-term_counts(network), kind="stable")[: 2 * resolution.rank]
        yield DenseView.fit(
            "common terms", Family.OWN, work, TERMS.then(Presence(common)), resolution, is_space=True
        )
        components = principal_components(network, resolution.rank)
        yield DenseView.fit("principal components", Family.OWN, work, components, likeness=0.3)


def _of_terms(network: Network) -> Iterator[View]:
    """A view for each text and each other table, and one for the categories together."""
    features, groups = encoded(network), defaultdict[str, list[Array]](list)
    for block in (block for block in features.blocks if block.terms):
        is_category = block.role == Role.CATEGORY or len(groups) >= _MOST_TERM_VIEWS
        groups["categories" if is_category else block.name].append(np.array(block.terms))
    paths = {block.name: block.path for block in features.blocks}
    if len(groups) == 1:
        yield TermView(name := next(iter(groups)), Family.OWN, TERMS, path=paths.get(name, ""))
        return
    sample = network.rows.take(features.terms, sample_of(network, SAMPLED_ROWS))
    for name, parts in groups.items():
        columns = np.concatenate(parts)
        size = np.sqrt(np.square(sample[:, columns].data).sum() / sample.shape[0])
        step = TERMS.then(Select(columns, 1 / max(float(size), 0.03)))
        yield TermView(name, Family.OWN, step, path=paths.get(name, ""))


def _nearby(work: Workspace, resolution: Resolution) -> Iterator[View]:
    network, components = work.network, principal_components(work.network, resolution.rank)
    work.keep(components)

    def view(name: str, step: Step, likeness: float = 0.0) -> DenseView:
        return DenseView.fit(name, Family.NEARBY, work, step, resolution, likeness)

    # Under time a step passes through every shared value, which a large network cannot afford ten times over.
    if network.times is None or not resolution.half_precision:
        yield from _diffused(work, resolution, components)
    for relation in network.relations:
        if relation != LINKS and len(network.relations) > 2 - bool(network.edge_count):
            near = components.then(Spread(Mean(relation)))
            yield replace(
                view(f"{relation} neighbours", near), path=relation * (relation in network.other_relations)
            )
    work[near := components.then(Spread(Mean()))]
    yield DenseView.fit("neighbours", Family.NEARBY, work, near, resolution, is_space=True)
    yield view("two steps", near.then(Spread(Mean())), 0.3)


def _diffused(work: Workspace, resolution: Resolution, components: Step) -> Iterator[View]:
    network, width = work.network, work.network.rows.take(work[components], np.arange(1)).shape[1]

    def view(name: str, step: Step) -> DenseView:
        return DenseView.fit(name, Family.NEARBY, work, step, resolution, likeness=0.5)

    walk = _cut_short(_DIFFUSION, work, components) if resolution.half_precision else _DIFFUSION
    diffused = components.then(Spread(walk))
    work[diffused]  # three views rest on it
    whole = view("diffused", diffused.then(Direction()) if width >= _FEWEST_COLUMNS_NORMALISED else diffused)
    yield whole
    # What survives diffusion is what linked nodes share, so its main directions are rich in signal.
    main = principal_directions(whole.coordinates(network, sample_of(network, SAMPLED_ROWS)), width)
    for rank in _MAIN_RANKS:
        if 2 * rank <= width:
            yield view(f"diffused, {rank} main directions", diffused.then(Direction(main[:, :rank])))
    work.free(diffused)


def _cut_short(walk: Diffusion, work: Workspace, components: Step) -> Diffusion:
    """Without the last steps, where the network mixes so fast that they would change nothing."""
    network, probe, spreads = work.network, formula("sum(x)", x=components), []
    for _ in range(4):
        probe = probe.then(Spread(Mean()))
        spreads.append(float(network.rows.take(work[probe], sample_of(network)).std()) + 1e-12)
    decay = walk.survival * float(np.clip(spreads[-1] / spreads[-2], 0.3, 1))
    return replace(walk, steps=min(walk.steps, int(np.ceil(np.log(_LEFT_TO_DIFFUSE) / np.log(decay)))))


@per_network
def feature_views(network: Network, resolution: Resolution) -> list[View]:
    if not encoded(network).names:
        return []
    work = Workspace(network)
    own = list(_own(work, resolution))
    return [*own, *(track(_nearby(work, resolution), "Spreading the features") if network.is_linked else ())]
