"""What has changed between a model's fit and its use, and whether its estimate still applies."""

from dataclasses import dataclass, field
from typing import Any

from nodewise.data import Network
from nodewise.io.tables.cells import counted
from nodewise.saved.drift import Change

_MOST_STRANGERS = 0.25
_CHANGES_NAMED = 6


@dataclass(frozen=True, eq=False)
class Transfer:
    model: Any = field(repr=False)
    network: Network = field(repr=False)
    """All of it, even if the prediction keeps only the new nodes."""
    fitted_labels: int
    known: int
    new: int
    coincidences: int
    """Ids that the fitted network had too, for other nodes."""
    more_labels: int
    strangers: int
    """Of the ``wanted`` nodes, those that the main fit does not serve."""
    has_layout: bool
    wanted: int
    changes: list[Change]
    untestable_bias: bool
    """Whether the fit's labels were no random sample, and their reach cannot be tested here."""
    warnings: tuple[str, ...]

    @property
    def withdrawn(self) -> str:
        """Why the fit's estimate and guarantees do not apply; empty if they do."""
        if self.strangers > _MOST_STRANGERS * self.wanted:
            return "they were tested on the fitted network"
        if any(change.is_serious for change in self.changes):
            return "the data has drifted"
        return "the fit's labels were no random sample" * self.untestable_bias

    def summary(self) -> dict[str, Any]:
        counts = ("known", "new", "coincidences", "more_labels", "strangers")
        drift = {change.what: change.size for change in self.changes}
        return {name: getattr(self, name) for name in counts} | {
            "drift": drift,
            "withdrawn": self.withdrawn or None,
        }

    @property
    def basis(self) -> str:
        fitted = counted(self.fitted_labels, "label") if self.fitted_labels else "the classes' names"
        return f"a model of {fitted}"

    @property
    def cautions(self) -> list[str]:
        lines = list(self.warnings)
        if self.coincidences:
            lines.append(
                f"{counted(self.coincidences, 'id')} also stood in the fitted network, but with other "
                "features and links, so these are taken for other nodes."
            )
        if self.strangers and self.has_layout:
            whom = counted(self.strangers, "new node") if self.known else "this one"
            lines.append(
                f"The model rests partly on the fitted network's own layout, which says nothing of {whom}. "
                "There it goes by columns, their neighbours' columns, structure and any labels passed."
            )
        if self.changes:
            more = len(self.changes) - _CHANGES_NAMED
            listed = "; ".join(map(str, self.changes[:_CHANGES_NAMED])) + f" and {more:,} more" * (more > 0)
            lines.append(f"Drifted since the fit, in standard deviations: {listed}.")
        if self.withdrawn:
            lines.append(
                f"The fit's estimate and guarantees are withdrawn, as {self.withdrawn}. "
                "Test the model on some labels from here, or fit again."
            )
        return lines

    def __str__(self) -> str:
        new = f"{self.new:,} {'is' if self.new == 1 else 'are'} new"
        more = f" It takes {counted(self.more_labels, 'more label')} as evidence." * bool(self.more_labels)
        return f"The model has seen {counted(self.known, 'node')} of this network; {new}.{more}"
