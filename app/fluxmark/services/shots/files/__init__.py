"""Files and servers of shots: looked at, classified or stored."""
