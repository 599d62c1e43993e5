"""Steering the character with the keys, or after an object."""
