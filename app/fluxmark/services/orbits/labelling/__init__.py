"""Reviews of orbits: the queues, what is saved, and labels from elsewhere."""
