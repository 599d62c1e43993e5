"""Operators and panels, a folder for each feature."""
