# SPDX-License-Identifier: MIT
"""Turns columns into per-topic scores, and holds the format of saved results."""
