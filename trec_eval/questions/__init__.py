# SPDX-License-Identifier: MIT
"""Has one place for each question: its rule, its public result and its words."""
