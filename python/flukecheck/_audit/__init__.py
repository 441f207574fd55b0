"""Audit: the digest of the evidence, the record of a verdict, and its verification."""
