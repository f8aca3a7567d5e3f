"""What the built-in detectors share: candidates, the forests that judge them, and refits."""
