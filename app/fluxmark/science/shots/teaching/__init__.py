"""Learning any event from a few examples, and finding the stretches that are like one."""
