"""What repeats: each lap is the one before, turned about the vertical and shifted."""

from dataclasses import dataclass

import numpy as np

from .arrays import Ground, Ints


@dataclass(frozen=True)
class Lap:
    """Takes a place z to turn * z + shift. The default is that of a closed loop."""

    turn: complex = 1 + 0j
    shift: complex = 0j

    @classmethod
    def of(cls, line: Ground, turn: complex = 1 + 0j) -> "Lap":
        """The one that takes a line's first point to its last."""
        return cls(turn, complex(line[-1] - turn * line[0]))

    def after(self, laps: Ints, places: Ground) -> Ground:
        """The places, each so many laps on."""
        # The shifts add up to a geometric series, written so that it holds with no turn too.
        half = np.angle(self.turn) / 2
        series = laps * np.sinc(laps * half / np.pi) / np.sinc(half / np.pi)
        return self.turn**laps * places + self.shift * series * np.exp(1j * half * (laps - 1))


def laps_and_rows(samples: int, margin: int) -> tuple[Ints, Ints]:
    """For a lap whose last sample is its first again, continued by a margin on both sides."""
    laps, rows = np.divmod(np.arange(-margin, samples + margin), samples - 1)
    return laps, rows


def continued(line: Ground, turn: complex, margin: int) -> Ground:
    """A line that ends as it begins, but moved and turned, with so many more points at each end."""
    laps, rows = laps_and_rows(len(line), margin)
    return Lap.of(line, turn).after(laps, line[rows])
