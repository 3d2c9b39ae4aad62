# SPDX-License-Identifier: MIT
"""Numbers in, records out. Nothing here knows of files, measures or captions."""
