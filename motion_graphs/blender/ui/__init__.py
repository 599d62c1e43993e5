"""Operators and panels, by feature. They call `api`, or what `api` calls."""
