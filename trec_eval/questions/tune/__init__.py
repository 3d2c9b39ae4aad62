# SPDX-License-Identifier: MIT
"""Asks which of many settings is best, and what it will score on topics that did not choose it.

`rule` picks, cross-validates and tests. `result` is the public result, with its words.
"""
