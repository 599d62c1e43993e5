"""Bringing clips into a library, and editing them."""
