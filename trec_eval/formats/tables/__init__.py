# SPDX-License-Identifier: MIT
"""Turns text, JSON and objects into named columns, without knowing what the columns mean."""
