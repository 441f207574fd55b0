"""The audit record. Each stored format is a module of its own, apart from the live classes."""
