# SPDX-License-Identifier: MIT
"""Null distributions, and false-positive rates under them."""
