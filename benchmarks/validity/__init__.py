"""Error rates of the gate and of each design, by seeded simulation on real scores, through the public API."""
