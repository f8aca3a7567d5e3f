"""The models that give an orbit its class, and how they are trained and judged."""
