"""Rigs, curves, meshes and keys, to arrays and back."""
