"""Files of orbits: looked at, classified or stored."""
