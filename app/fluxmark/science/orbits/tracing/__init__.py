"""What a tracer's file needs before it is measured: tails, angles and whole turns."""
