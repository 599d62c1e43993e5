"""Names for the kinds of array that the core passes around."""

from typing import Any

from numpy.typing import NDArray

Floats = NDArray[Any]
Ints = NDArray[Any]
Flags = NDArray[Any]
# Points, steps or directions seen from above, as complex x + iy: a turn is then a product.
Ground = NDArray[Any]
# Unit quaternions (..., 4), w first.
Quats = NDArray[Any]
