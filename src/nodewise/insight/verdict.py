"""Whether the links, the features or both tell the labels."""

from nodewise.data import Labels, Numbers, Target
from nodewise.insight.evidence import FEWEST_LABELS, Evidence

FEWEST_TO_RULE_OUT = 100
_NEARLY = 0.8
_SUBJECTS = {"graph": "the links", "features": "the features"}


def judge(evidence: Evidence | None, labels: Target) -> tuple[str, str]:
    """The verdict, and its reason in plain words."""
    what = f"the {labels.kind}"
    if evidence is None:
        variety = ", with 3 in each of two classes," if isinstance(labels, Labels) else " that differ"
        return "unsure", (
            f"It takes at least {FEWEST_LABELS} labels{variety} to tell what {what} depend on, "
            f"and there are {len(labels):,}. Use `suggest` to choose nodes to label."
        )
    present = [name for name in _SUBJECTS if name in evidence.losses]
    telling = [name for name in present if evidence.beats(name, "baseline")]
    if len(present) == 2 and all(evidence.beats("both", name) for name in ["baseline", *present]):
        return (
            "both",
            f"The links and the features together predict {what} better than either does alone.",
        )
    if len(telling) == 2:
        best, other = sorted(telling, key=evidence.gain, reverse=True)
        if evidence.gain(other) > _NEARLY * evidence.gain(best) and not evidence.beats(best, other):
            return "both", f"The links and the features each predict {what}, and about equally well."
        return best, (
            f"{_SUBJECTS[best].capitalize()} predict {what} best. {_SUBJECTS[other].capitalize()} "
            "carry some signal too, but add nothing clear to them."
        )
    if telling:
        (other,) = set(_SUBJECTS) - set(telling)
        rest = "do no clearly better than guessing" if other in present else "are absent"
        return telling[0], f"{_SUBJECTS[telling[0]].capitalize()} predict {what}; {_SUBJECTS[other]} {rest}."
    if len(labels) < FEWEST_TO_RULE_OUT or ("both" in evidence.losses and evidence.beats("both", "baseline")):
        return "unsure", (
            "Neither the links nor the features alone do clearly better than guessing, but "
            f"{len(labels):,} labels could miss a signal. Label more nodes."
        )
    usual = "their mean does" if isinstance(labels, Numbers) else "their frequencies do"
    return "neither", f"Neither the links nor the features predict {what} better than {usual}."
