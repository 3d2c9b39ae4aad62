# SPDX-License-Identifier: MIT
"""Goes once its last importer has followed the move."""

from .run_reading import is_stream as is_stream
