# SPDX-License-Identifier: MIT
"""Files and in-memory objects to validated topics or scores."""
