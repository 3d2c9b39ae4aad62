# SPDX-License-Identifier: MIT
"""The public classes and functions. They only connect the layers below them."""
