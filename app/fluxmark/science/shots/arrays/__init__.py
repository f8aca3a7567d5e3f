"""Arrays of sensors: each mode with its numbers, the locked field, and sawtooth inversion."""
