"""Island chains against the maps that made them: python -m benchmarks.chains"""
