"""Island chains: of a plot that is at hand or stored, as tables, and users' own curves."""
