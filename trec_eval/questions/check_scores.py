# SPDX-License-Identifier: MIT
"""Has moved to `check`."""

from .check import ScoresCheck as ScoresCheck
from .check import check_reading as check_reading
