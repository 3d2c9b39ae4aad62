# SPDX-License-Identifier: MIT
"""Asks which systems really differ."""
