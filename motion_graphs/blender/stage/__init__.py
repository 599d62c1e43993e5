"""The set that a take is baked on: its ground, its obstacles and an area to keep within."""
