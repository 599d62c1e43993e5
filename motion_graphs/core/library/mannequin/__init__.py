"""An artist's wooden mannequin that fits any library's skeleton, as a skinned mesh."""

from .mannequin_parts import mannequin_mesh

__all__ = ["mannequin_mesh"]
