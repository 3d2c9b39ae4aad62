# SPDX-License-Identifier: MIT
"""Holds scores with their design, lines them up, estimates differences and decides a family of tests."""
