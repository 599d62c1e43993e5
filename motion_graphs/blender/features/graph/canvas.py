"""Keeps the picture as pixels, so that playing, panning and zooming cost one rectangle."""

from typing import Any

from mathutils import Matrix

from . import painter
from .editor_picture import Layer
from .painter import Placement, gpu

MARGIN = 160  # pixels painted beyond each edge of the region, to pan into
MOST_STRETCH = 1.5


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.size = width + 2 * MARGIN, height + 2 * MARGIN
        # The editor's own format, so that colours blend here as they would there.
        self.texture = gpu.types.GPUTexture(self.size, format="SRGB8_A8")
        self.rectangle = painter.image_batch(0j, complex(*self.size))
        self.layers: list[Layer] = []
        self.placement = Placement(0j, 1.0)
        self.last_scale = 0.0

    def show(self, layers: list[Layer], placement: Placement) -> bool:
        """While the zoom changes, the pixels are stretched. Returns whether they are sharp."""
        zooming, self.last_scale = placement.scale != self.last_scale, placement.scale
        stretch = placement.scale / self.placement.scale
        sharp = abs(stretch - 1) < 1e-4
        low = placement.origin - stretch * (self.placement.origin + MARGIN * (1 + 1j))
        spare = low + (stretch - 1) * complex(*self.size) + 2 * MARGIN * (1 + 1j)
        covers = max(low.real, low.imag) <= 0 <= min(spare.real, spare.imag)
        if not (
            layers == self.layers and covers and (sharp or (zooming and stretch < MOST_STRETCH))
        ):
            self.layers, self.placement = layers, placement
            low, sharp = -MARGIN * (1 + 1j), True
            self._paint()
        gpu.state.blend_set("ALPHA_PREMULT")
        with gpu.matrix.push_pop():
            gpu.matrix.translate((round(low.real), round(low.imag)))
            gpu.matrix.scale((1, 1) if sharp else (stretch, stretch))
            painter.draw_image(self.rectangle, self.texture)
        gpu.state.blend_set("NONE")
        return sharp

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
