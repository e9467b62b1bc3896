"""The kinds of record that a model file may hold. A file can make nothing else.

These names, and their records' fields and meanings, are the format. To change one, raise the version and
migrate. ``auto`` itself is not among them, and may change freely.
"""

from nodewise.data import Labels, Numbers, Tags
from nodewise.data.columns import Column, Role
from nodewise.data.mask import Mask, Redraw
from nodewise.data.network import Linking
from nodewise.data.targets.scale import Scale
from nodewise.features.encoding import Encoder, MatrixLayout
from nodewise.features.matrix_encoder import MatrixEncoder
from nodewise.features.numbers import Standardiser
from nodewise.features.terms import Vocabulary, Weighting
from nodewise.io.reduce import paths
from nodewise.io.reduce.plan import Aggregate, Planned
from nodewise.io.reduce.recipe import Recipe
from nodewise.io.schema.schema import Key
from nodewise.methods.auto.trees.boosting import Boosters, Trees
from nodewise.saved.contents import Contents, Inputs, Scorer
from nodewise.saved.drift import Profile
from nodewise.saved.roster import Roster
from nodewise.text.model import TextModel
from nodewise.validation.calibration import Calibration, Shares
from nodewise.validation.estimates.conformal import SetRule, Thresholds
from nodewise.validation.intervals import Intervals
from nodewise.views import walks
from nodewise.views.kernels.of_names import Meaning
from nodewise.views.steps import operations
from nodewise.views.steps.labels import Labelled
from nodewise.views.steps.step import Step

RECORDS: dict[str, type] = {
    "model": Contents,
    "scorer": Scorer,
    "roster": Roster,
    "profile": Profile,
    # Reading
    "inputs": Inputs,
    "recipe": Recipe,
    "key": Key,
    "path": Planned,
    "hop": paths.Step,
    "aggregate": Aggregate,
    "column": Column,
    "role": Role,
    "text model": TextModel,
    # Encoding
    "encoder": Encoder,
    "matrix": MatrixLayout,
    "matrix encoder": MatrixEncoder,
    "standardiser": Standardiser,
    "vocabulary": Vocabulary,
    "weighting": Weighting,
    "mask": Mask,
    "redraw": Redraw,
    "linking": Linking,
    # Steps
    "step": Step,
    "numbers": operations.EncodedNumbers,
    "terms": operations.EncodedTerms,
    "meaning": Meaning,
    "labelled": Labelled,
    "known": operations.Known,
    "placed": operations.Placed,
    "degree": operations.Degree,
    "signs": operations.Signs,
    "formula": operations.Formula,
    "select": operations.Select,
    "join": operations.Join,
    "project": operations.Project,
    "direction": operations.Direction,
    "presence": operations.Presence,
    "term values": operations.TermValues,
    "term count": operations.TermCount,
    "half precision": operations.HalfPrecision,
    "matern": operations.MaternSum,
    "boosters": Boosters,
    "trees": Trees,
    "spread": operations.Spread,
    "total": walks.Total,
    "squared total": walks.SquaredTotal,
    "mean": walks.Mean,
    "diffusion": walks.Diffusion,
    # Answers
    "classes": Labels,
    "tags": Tags,
    "amounts": Numbers,
    "scale": Scale,
    "as they are": Calibration,
    "shares": Shares,
    "intervals": Intervals,
    "thresholds": Thresholds,
    "sets": SetRule,
}
