# SPDX-License-Identifier: MIT
"""Rank a topic and join its judgments once; the formulas; one catalog; the spellings."""
