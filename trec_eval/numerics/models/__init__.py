# SPDX-License-Identifier: MIT
"""ANOVA, the mixed model and generalizability theory."""
