"""Many sweeps at once."""
