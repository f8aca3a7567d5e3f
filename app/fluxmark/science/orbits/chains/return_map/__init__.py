"""The map from one puncture to the next, fitted round a resonance, and the islands in it."""
