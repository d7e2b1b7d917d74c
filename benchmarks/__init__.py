"""Speed and size, measured beside other schedulers in one run. See `python -m benchmarks --help`."""
