# SPDX-License-Identifier: MIT
"""One module a question: its record as a document and a verdict in words."""
