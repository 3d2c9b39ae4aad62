# SPDX-License-Identifier: MIT
"""Asks whether a candidate is shown to lose less than a margin.

`terms` settles what the gate is told, and `topics` which topics count. `rule` decides, and `result` has the records
and their words.
"""
