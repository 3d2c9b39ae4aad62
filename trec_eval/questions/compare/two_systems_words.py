# SPDX-License-Identifier: MIT
"""The former name of `exhibits`."""

from .exhibits import design_tables, interval_plots, topic_plots, worst_topics

__all__ = ["design_tables", "interval_plots", "topic_plots", "worst_topics"]
