"""The tree engine and its evaluation, shared by orbits and shots."""
