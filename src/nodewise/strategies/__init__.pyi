from .auto import AutoSelection as AutoSelection
from .base import Picks as Picks
from .base import Request as Request
from .base import Strategy as Strategy
from .random import Random as Random
from .ranked import Neighbours as Neighbours
from .ranked import Ranked as Ranked
