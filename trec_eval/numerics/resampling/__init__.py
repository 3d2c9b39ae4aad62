# SPDX-License-Identifier: MIT
"""The kernels of the permutation test and the bootstrap."""
