"""Crowds: a copy of the character for each curve of a collection."""
