"""Which of an audit's labels deserve a person's time."""

import pandas as pd

# A model misses many labels that are right, above all those that were picked for being hard.
_LEAST_DOUBT = 0.2


def worth_a_look(audit: pd.DataFrame) -> pd.DataFrame:
    outvoted = audit["p_likelier"] > audit["p_label"] if "p_label" in audit else True
    return audit[(audit["doubt"] >= _LEAST_DOUBT) & outvoted]
