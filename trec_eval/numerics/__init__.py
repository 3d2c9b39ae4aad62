# SPDX-License-Identifier: MIT
"""Turns numbers into records of results. Nothing here knows of files, measures or captions."""
