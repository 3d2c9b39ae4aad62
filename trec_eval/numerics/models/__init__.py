# SPDX-License-Identifier: MIT
"""Fits ANOVA, the mixed model and generalizability theory."""
