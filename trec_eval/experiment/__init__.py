# SPDX-License-Identifier: MIT
"""Evaluation and comparison. Pairing and families are decided here, once."""
