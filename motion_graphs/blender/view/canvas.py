"""Keeps the picture as pixels, so that playing and panning cost one rectangle and not a redraw."""

from typing import Any

from mathutils import Matrix

from . import painter
from .painter import Placement, gpu
from .picture import Layer

MARGIN = 160  # pixels painted beyond each edge of the region, to pan into


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.size = width + 2 * MARGIN, height + 2 * MARGIN
        # The editor's own format, so that colours blend here as they would there.
        self.texture = gpu.types.GPUTexture(self.size, format="SRGB8_A8")
        self.rectangle = painter.image_batch(0j, complex(*self.size))
        self.layers: list[Layer] = []
        self.placement = Placement(0j, 0.0)

    def show(self, layers: list[Layer], placement: Placement) -> None:
        shift = placement.origin - self.placement.origin
        zoomed = abs(placement.scale - self.placement.scale) > 1e-4 * placement.scale
        if zoomed or layers != self.layers or max(abs(shift.real), abs(shift.imag)) > MARGIN:
            self.layers, self.placement, shift = layers, placement, 0j
            self._paint()
        gpu.state.blend_set("ALPHA_PREMULT")
        with gpu.matrix.push_pop():
            gpu.matrix.translate((round(shift.real) - MARGIN, round(shift.imag) - MARGIN))
            painter.draw_image(self.rectangle, self.texture)
        gpu.state.blend_set("NONE")

    def _paint(self) -> None:
        target: Any = gpu.types.GPUFrameBuffer(color_slots=self.texture)
        width, height = self.size
        to_clip = Matrix.Translation((-1, -1, 0)) @ Matrix.Diagonal((2 / width, 2 / height, 1, 1))
        placement = Placement(self.placement.origin + MARGIN * (1 + 1j), self.placement.scale)
        with target.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
            target.clear(color=(0, 0, 0, 0))
            gpu.matrix.load_identity()
            gpu.matrix.load_projection_matrix(to_clip)
            for sketch, corner, scale in self.layers:
                painter.draw(sketch, placement.within(corner, scale))
