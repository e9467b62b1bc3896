"""The experts that a network calls for, each with its prior. The study ``priors`` fits those."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from nodewise.data import Network, Numbers, Tags, Target
from nodewise.data.relations import LINKS, MAIN
from nodewise.features.encoding import encoded
from nodewise.methods.auto.experts.expert import Expert
from nodewise.methods.auto.experts.on_beliefs import (
    BEYOND_PRIOR,
    BY_DEGREE,
    LOG_LIFT,
    PRIOR_LOGITS,
    DiffusedBeliefs,
    NeighbourBeliefs,
    NeighbourSurprises,
    Scores,
    log_odds_ratio,
)
from nodewise.methods.auto.experts.on_communities import Communities
from nodewise.methods.auto.experts.on_labels import (
    MEAN_LABEL,
    SHARES,
    VOTES,
    WEIGHTED_LABEL,
    Compatibility,
    LabelResiduals,
    NeighbourLabels,
    PropagatedLabels,
)
from nodewise.methods.auto.experts.on_names import Names
from nodewise.methods.auto.experts.self_training import NeighbourReports, SelfTrained, TermVotes
from nodewise.methods.auto.plan import Plan
from nodewise.methods.auto.stack import Prior
from nodewise.views.kernels.of_features import leading_components, principal_components, text_length
from nodewise.views.walks import Diffusion, Total

# Features tell the target; linked nodes are alike. Overlapping experts correct each other, so some
# means are negative.
_FEATURES, _HOMOPHILY = "features", "homophily"

_FIRST_OF_CLASSES = (
    Expert("process, for the beliefs", Scores(), Prior(3.0, 1.5, _FEATURES, 1), BEYOND_PRIOR),
    Expert("prior, for the beliefs", Scores(), Prior(0.7, 0.3), PRIOR_LOGITS),
)
_LABELS_A_NAME = 1.5
_MESSAGE = Expert("message", NeighbourBeliefs(), Prior(0.0, 1.0), BY_DEGREE)


class Panel(NamedTuple):
    first: tuple[Expert, ...]
    """Those that give the first beliefs."""
    message: Expert | None
    """The one by which neighbours may then revise each other."""
    experts: list[Expert]
    """The process first. Those that share evidence stand together."""

    def without_neighbours(self) -> "Panel":
        """With only the experts that need no label near a node."""
        return Panel(self.first, None, [e for e in self.experts if isinstance(e.evidence, Scores | Names)])


def panel_for(network: Network, target: Target, plan: Plan) -> Panel:
    first: tuple[Expert, ...]
    if isinstance(target, Numbers):
        first = (Expert("process, for the beliefs", Scores(), Prior(1.0, 0.2)),)
        return Panel(first, None, list(_of_numbers(network)))
    names = Names.of(network, target)
    if isinstance(target, Tags):
        first = (
            Expert("process, for the beliefs", Scores(), Prior(1.0, 0.3), log_odds_ratio(BEYOND_PRIOR)),
            Expert("prior, for the beliefs", Scores(), Prior(1.0, 0.1), PRIOR_LOGITS),
        )
        named = [] if names is None else [Expert("names", names, Prior(0.3, 0.3), shown_to_trees=True)]
        return Panel(first, None, [*_of_tags(network, plan), *named])
    experts = list(_of_classes(network, plan))
    return Panel(
        _FIRST_OF_CLASSES,
        _MESSAGE if network.is_linked else None,
        experts if names is None else _with_names(experts, names, target),
    )


def _with_names(experts: list[Expert], names: Names, target: Target) -> list[Expert]:
    """The first few labels know less than the names do, so their experts come to full weight by degrees."""
    worth = _LABELS_A_NAME * target.width * (1 - names.chance_of_nothing)
    share = len(target) / (len(target) + worth)
    return [
        *(replace(expert, prior=expert.prior.scaled(share)) for expert in experts),
        Expert("names", names, Prior(1 - share / 2, 0.3 * share), shown_to_trees=True),
    ]


def _of_numbers(network: Network) -> Iterator[Expert]:
    yield Expert("process", Scores(), Prior(1.0, 0.2), shown_to_trees=True)
    if not network.is_linked:
        return
    yield Expert("neighbours", NeighbourBeliefs(), Prior(0.0, 0.2), shown_to_trees=True)
    yield Expert("two steps", NeighbourBeliefs(2), Prior(0.0, 0.2), shown_to_trees=True)
    yield Expert("surprises", NeighbourSurprises(), Prior(0.1, 0.4), shown_to_trees=True)
    for relation in [MAIN, *_other_relations(network)]:
        yield Expert(
            f"votes: {relation}",
            LabelResiduals(Total(relation)),
            Prior(0.0, 0.2),
            MEAN_LABEL,
            shown_to_trees=True,
        )
    yield Expert(
        "propagation",
        LabelResiduals(Diffusion(0.8, 10, own=False)),
        Prior(0.0, 0.2),
        WEIGHTED_LABEL,
        shown_to_trees=True,
    )


def _of_tags(network: Network, plan: Plan) -> Iterator[Expert]:
    yield Expert("process", Scores(), Prior(1.0, 0.3), log_odds_ratio(BEYOND_PRIOR), shown_to_trees=True)
    yield Expert("process, linear", Scores(), Prior(0.5, 1.0), BEYOND_PRIOR, shown_to_trees=True)
    yield Expert("prior", Scores(), Prior(1.0, 0.1), PRIOR_LOGITS)
    yield Expert("process, squared", Scores(), Prior(0.0, 4.0), "square(x - prior)")
    yield Expert("offset", Scores(), Prior(0.0, 0.5), "1 + 0 * prior")
    yield Expert("number of tags", Scores(), Prior(0.0, 0.5), "sum(x - prior)")
    if not network.is_linked:
        return
    yield Expert("degree", Scores(), Prior(0.0, 0.2), "log1p(degree) - 2")
    if not plan.frugal:
        spread = LabelResiduals(Diffusion(0.8, 6, own=False))
        yield Expert("propagation", spread, Prior(0.0, 0.3), log_odds_ratio(WEIGHTED_LABEL))
        yield Expert("propagation, linear", spread, Prior(0.0, 2.0), WEIGHTED_LABEL)
    yield Expert("neighbours", NeighbourBeliefs(), Prior(0.1, 0.3), log_odds_ratio(), shown_to_trees=True)
    yield Expert("two steps", NeighbourBeliefs(2), Prior(0.0, 0.3), log_odds_ratio(), shown_to_trees=True)
    for relation in [MAIN, *_other_relations(network)]:
        yield Expert(
            f"votes: {relation}",
            LabelResiduals(Total(relation)),
            Prior(0.0, 0.3),
            log_odds_ratio(MEAN_LABEL),
            shown_to_trees=True,
        )


def _of_classes(network: Network, plan: Plan) -> Iterator[Expert]:
    features, rank = encoded(network), plan.resolution.rank
    yield Expert("process", Scores(), Prior(1.0, 0.7, _FEATURES, 1), BEYOND_PRIOR, shown_to_trees=True)
    yield Expert("prior", Scores(), Prior(0.75, 0.5), PRIOR_LOGITS)
    if features.names:
        yield Expert(
            "self-trained components",
            SelfTrained(principal_components(network, rank), 0.3),
            Prior(0.8, 2.2, _FEATURES),
        )
    if features.term_names:
        yield Expert(
            "self-trained length", SelfTrained(text_length(network), 1e-4), Prior(0.8, 2.2, _FEATURES)
        )
        yield Expert("self-trained terms", TermVotes(), Prior(2.0, 1.4, _FEATURES))
    if not network.is_linked:
        return
    if features.names:
        yield Expert(
            "neighbours' reports",
            NeighbourReports(leading_components(network, rank, 16)),
            Prior(0.05, 0.25),
            shown_to_trees=True,
        )
    yield Expert("neighbours", NeighbourBeliefs(), Prior(-0.9, 0.85, _HOMOPHILY), shown_to_trees=True)
    yield Expert("neighbours, by degree", NeighbourBeliefs(), Prior(0.15, 0.3, _HOMOPHILY), BY_DEGREE)
    yield Expert("neighbours, log", NeighbourBeliefs(), Prior(0.22, 0.3, _HOMOPHILY), LOG_LIFT)
    yield Expert("two steps", NeighbourBeliefs(2), Prior(-0.4, 0.65), shown_to_trees=True)
    yield Expert("smoothing", DiffusedBeliefs(), Prior(0.45, 1.0, _HOMOPHILY), SHARES)
    yield Expert("votes", NeighbourLabels(), Prior(0.0, 0.6), VOTES, shown_to_trees=True)
    if not network.directed:
        yield Expert("compatibility", Compatibility(), Prior(0.1, 0.3))
    yield Expert(
        "propagation", PropagatedLabels(), Prior(0.35, 0.55, _HOMOPHILY), SHARES, shown_to_trees=True
    )
    if plan.communities and network.times is None:
        yield Expert("communities", Communities(), Prior(2.8, 1.2))
    for relation in _other_relations(network):
        given = relation in network.other_relations
        if given:
            yield Expert(f"votes: {relation}", NeighbourLabels(relation), Prior(0.0, 0.6), VOTES, True)
        yield Expert(f"compatibility: {relation}", Compatibility(relation), Prior(0.1 * (not given), 0.3))
        if given and network.relations[relation].is_symmetric:
            yield Expert(f"propagation: {relation}", PropagatedLabels(relation), Prior(0.0, 0.55), SHARES)


def _other_relations(network: Network) -> list[str]:
    """Those that differ from the main one."""
    names = [name for name in network.relations if name != LINKS]
    return names if network.edge_count or len(names) > 1 else []
