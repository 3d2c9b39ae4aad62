# SPDX-License-Identifier: MIT
"""The score panel, the family engine, and one module a question. Each returns a plain record."""
