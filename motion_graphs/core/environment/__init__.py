"""The set: the ground to walk on, and a plan of what is in the way."""
