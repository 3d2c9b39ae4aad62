# SPDX-License-Identifier: MIT
"""The interfaces of other tools, over this package's scores."""
