"""Side-by-side timings. Run `python -m benchmarks` in the repository's root."""
