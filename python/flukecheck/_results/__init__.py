"""What the calls give back: frozen values that print, pickle and convert to frames."""
