"""Clips that are placed and not searched for: any clip on a mark, and sitting."""
