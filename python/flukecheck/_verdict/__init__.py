"""A verdict as plain data: its policy, its criteria, the digest of its evidence, and its wording."""
