"""Draws a sketch with Blender's own shaders. Its batches last as long as the sketch does."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import blf
import bpy
import gpu as typed_gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ....core.base.arrays import Floats, Ground
from ....core.base.skeleton import at_height
from ....core.picture.palette import DARK, LIGHT, Palette
from ....core.picture.sketch import Image, Label, Sketch

gpu: Any = typed_gpu  # its stubs have neither its constructors nor its context managers

FONT = 0
SMALLEST_TEXT = 4.5  # pixels: smaller is only noise
_FILL, _LINE = "SMOOTH_COLOR", "POLYLINE_SMOOTH_COLOR"
# The one that takes its pixels as linear light.
_IMAGE = "IMAGE_SCENE_LINEAR_TO_REC709_SRGB" if bpy.app.version >= (5, 0, 0) else "IMAGE"


@dataclass(frozen=True)
class Placement:
    """From a sketch's units to the region's pixels."""

    origin: complex
    scale: float

    def __call__(self, point: complex) -> complex:
        return self.origin + self.scale * point

    def inverse(self, pixel: complex) -> complex:
        return (pixel - self.origin) / self.scale

    def within(self, corner: complex, scale: float) -> "Placement":
        return Placement(self(corner), self.scale * scale)


@dataclass(frozen=True)
class _Uploaded:
    fills: Any
    images: list[tuple[Any, Any]]
    strokes: dict[float, Any]
    texts: list[tuple[Label, str]]  # with its text cut to fit


_uploaded: WeakKeyDictionary[Sketch, _Uploaded] = WeakKeyDictionary()


def interface_scale() -> float:
    preferences: Any = bpy.context.preferences
    return preferences.system.ui_scale or 1.0


def palette() -> Palette:
    preferences: Any = bpy.context.preferences
    return LIGHT if sum(preferences.themes[0].node_editor.space.back[:3]) / 3 > 0.45 else DARK


def measure(text: str, size: float) -> float:
    blf.size(FONT, size)
    return blf.dimensions(FONT, text)[0]


def fill_batch(points: Floats, colours: Floats) -> Any:
    return _batch(_FILL, "TRIS", points, colours)


def line_batch(points: Floats, colours: Floats) -> Any:
    return _batch(_LINE, "LINES", points, colours)


def _batch(shader: str, kind: str, points: Floats, colours: Floats) -> Any:
    content: Any = {"pos": points.astype("f4", order="C"), "color": colours.astype("f4", order="C")}
    return batch_for_shader(gpu.shader.from_builtin(shader), kind, content) if len(points) else None


def draw_fills(batch: Any) -> None:
    if batch is not None:
        batch.draw(gpu.shader.from_builtin(_FILL))


def draw_lines(batch: Any, pixels: float) -> None:
    if batch is not None:
        shader = gpu.shader.from_builtin(_LINE)
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", pixels)
        batch.draw(shader)


def draw_image(batch: Any, texture: Any) -> None:
    shader = gpu.shader.from_builtin(_IMAGE)
    shader.uniform_sampler("image", texture)
    batch.draw(shader)


def draw(sketch: Sketch, placement: Placement) -> None:
    if sketch not in _uploaded:
        _uploaded[sketch] = _upload(sketch)
    uploaded = _uploaded[sketch]
    gpu.state.blend_set("ALPHA")
    with gpu.matrix.push_pop():
        gpu.matrix.translate((placement.origin.real, placement.origin.imag))
        gpu.matrix.scale((placement.scale, placement.scale))
        draw_fills(uploaded.fills)
        for batch, texture in uploaded.images:
            draw_image(batch, texture)
        for width, batch in uploaded.strokes.items():
            # Lines thin and thicken more slowly than the zoom, to stay visible and precise.
            draw_lines(batch, width * (placement.scale * interface_scale()) ** 0.5)
    _draw_texts(uploaded.texts, placement)
    gpu.state.blend_set("NONE")


def _draw_texts(texts: list[tuple[Label, str]], placement: Placement) -> None:
    for label, text in texts:
        size = round(2 * label.size * placement.scale) / 2  # each size fills a cache of glyphs
        if size < SMALLEST_TEXT:
            continue
        blf.size(FONT, size)
        width = blf.dimensions(FONT, text)[0] if label.align else 0
        at = placement(label.at) - label.align * width * (1j if label.upright else 1)
        blf.color(FONT, *label.colour)
        blf.position(FONT, round(at.real), round(at.imag), 0)
        if label.upright:
            blf.enable(FONT, blf.ROTATION)
            blf.rotation(FONT, np.pi / 2)
        blf.draw(FONT, text)
        if label.upright:
            blf.disable(FONT, blf.ROTATION)


def _upload(sketch: Sketch) -> _Uploaded:
    return _Uploaded(
        fill_batch(*_joined(sketch.fills)) if sketch.fills else None,
        [_upload_image(image) for image in sketch.images],
        {width: line_batch(*_joined(parts)) for width, parts in sorted(sketch.strokes.items())},
        [(label, _fitted(label)) for label in sketch.labels],
    )


def _joined(parts: list[tuple[Ground, Floats]]) -> tuple[Floats, Floats]:
    points, colours = map(np.concatenate, zip(*parts, strict=True))
    return at_height(points), colours


def _fitted(label: Label) -> str:
    """The text, cut in the middle to fit: clips' names often differ only at their ends."""
    text, kept = label.text, len(label.text)
    while (width := measure(text, label.size)) > label.room and kept > 1:
        kept = min(kept - 1, int(kept * label.room / width) + 1)
        tail = 0 if label.align == 1 else kept // 2
        text = f"{label.text[: kept - tail]}…{label.text[len(label.text) - tail :]}"
    return text


def _upload_image(image: Image) -> tuple[Any, Any]:
    rows, columns = image.pixels.shape[:2]
    pixels = image.pixels.astype("f4")
    pixels[..., :3] **= 2.2
    buffer = gpu.types.Buffer("FLOAT", pixels.size, pixels.ravel())
    texture = gpu.types.GPUTexture((columns, rows), format="RGBA16F", data=buffer)
    return image_batch(image.low, image.high), texture


def image_batch(low: complex, high: complex) -> Any:
    unit = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], "f4")
    corners = [low.real, low.imag] + unit * [(high - low).real, (high - low).imag]
    content: Any = {"pos": corners.astype("f4"), "texCoord": unit}
    return batch_for_shader(gpu.shader.from_builtin(_IMAGE), "TRIS", content)
