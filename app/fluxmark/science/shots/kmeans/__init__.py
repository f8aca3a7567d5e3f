"""The paper's method: k-means on 1 kHz samples, and its analytic model."""
