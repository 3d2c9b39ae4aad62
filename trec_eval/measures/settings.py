# SPDX-License-Identifier: MIT
"""Goes once its last importer has followed the move."""

from .dialects import SETTINGS as SETTINGS
