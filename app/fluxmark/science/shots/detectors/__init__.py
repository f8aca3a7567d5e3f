"""From raw waveforms to crashes, mode episodes and shifts in level."""
