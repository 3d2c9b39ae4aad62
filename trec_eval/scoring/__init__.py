# SPDX-License-Identifier: MIT
"""A run and judgments to per-topic values, with their provenance."""
