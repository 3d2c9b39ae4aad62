# SPDX-License-Identifier: MIT
"""Turns columns and TREC text into validated runs and qrels."""
