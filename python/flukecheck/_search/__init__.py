"""Rerunning a whole search on null prices."""
