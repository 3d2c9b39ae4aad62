# SPDX-License-Identifier: MIT
"""Asks which systems differ.

`rule` tests them, and `results_table`, `leaderboard` and `two_systems` are the results. `paper_table` makes the table
for a paper and its caption, `verdict` says how candidates did, and `words` lays out the tests and plots.
`exhibits` has the tables and plots that the gate shows too.
"""
