# SPDX-License-Identifier: MIT
"""Simulates null distributions, and false-positive rates under them."""
