# SPDX-License-Identifier: MIT
"""Asks whether a candidate is shown to lose less than a margin."""
