# SPDX-License-Identifier: MIT
"""A neutral table or plot to text, Markdown, LaTeX, CSV, JSON, HTML or SVG.

Renderers round, escape and lay out. They decide nothing.
"""
