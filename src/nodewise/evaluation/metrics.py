"""How each score is named and shown."""

from typing import NamedTuple

from nodewise.validation.estimates.of_numbers import amount


class Metric(NamedTuple):
    name: str
    """As in the middle of a sentence."""
    form: str = ".1%"
    is_error: bool = False
    """Whether less is better. Errors are in the target's unit."""

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]

    @property
    def is_share(self) -> bool:
        return self.form.endswith("%")

    def shown(self, value: float) -> str:
        return amount(value) if self.is_error else format(value, self.form)

    def rounded(self, value: float) -> str:
        """For a headline."""
        return f"{value:.0%}" if self.is_share else f"{value:z.2f}"

    def gap(self, difference: float) -> str:
        return f"{100 * difference:.1f} points" if self.is_share else self.shown(difference)


METRICS = {
    "accuracy": Metric("accuracy"),
    "micro_f1": Metric("F1"),
    "macro_f1": Metric("macro-F1"),
    "auc": Metric("AUC"),
    "average_precision": Metric("average precision"),
    "r2": Metric("R²", "z.3f"),
    "mean_absolute_error": Metric("mean absolute error", ",.4g", is_error=True),
}
MAIN_METRIC = {"classes": "accuracy", "tags": "micro_f1", "numbers": "r2"}
"""By the kind of target."""
