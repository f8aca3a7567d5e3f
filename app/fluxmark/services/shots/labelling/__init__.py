"""Reviews of shots: what is shown, what is saved, and labels from elsewhere."""
