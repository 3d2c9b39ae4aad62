# SPDX-License-Identifier: MIT
"""Holds the kernels of the permutation test and the bootstrap."""
