"""Tables to take away, and frozen snapshots."""
