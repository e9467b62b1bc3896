from .auto.method import Auto as Auto
from .base import Fit as Fit
from .base import GridMethod as GridMethod
from .base import Method as Method
from .commute_time import CommuteTimeKernel as CommuteTimeKernel
