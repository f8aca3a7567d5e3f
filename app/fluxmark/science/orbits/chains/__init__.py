"""Island chains, the last closed surface and the shares of area, from punctures alone."""
