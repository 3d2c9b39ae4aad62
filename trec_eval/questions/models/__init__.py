# SPDX-License-Identifier: MIT
"""Asks whether the systems differ at all, where the variance comes from, and whether there are enough topics."""
