"""D(i, j) for two clips, as an image, with the transitions between them marked."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ground, Ints
from ..base.wording import count
from ..graph.distance import all_distances, limit
from ..graph.edits import joint_weights, windows
from ..graph.graph_model import RATE
from . import plots
from .atlas import Atlas, Kind
from .palette import DISTANCES, Palette, ramp, rgb
from .sketch import Image, Sketch, box_outlines
from .wires import link_colours

MOST_SAMPLES = 320  # along a clip: about one a pixel
LOW, HIGH = 58 - 352j, 352 - 40j  # the image's corners on its card
SCALE_LOW, SCALE_HIGH = 364 - 352j, 376 - 58j
MARK_REACH = 6.0  # from a mark, for a click to mean it
MARK = rgb(0xFF4FA3)  # a hue that the image does not have
CROWDED = 120  # marks: more are drawn smaller


@dataclass(frozen=True, eq=False)
class DistanceMap:
    atlas: Atlas
    source: int  # tracks of the graph; the target may be mirrored
    target: int
    columns: Ints  # the frames measured, of the source
    rows: Ints
    rms: Floats  # (rows, columns) metres; NaN where a window does not fit in its clip
    links: Ints  # from the one to the other
    axes: plots.Axes  # in the clips' own frames

    @property
    def marks(self) -> Ground:
        links = self.atlas.links
        return self.place(links.source[self.links], links.target[self.links])

    def place(self, source: Ints, target: Ints) -> Ground:
        return self.axes.place(_own_frames(self.atlas, source), _own_frames(self.atlas, target))

    def link_at(self, point: complex) -> int | None:
        gaps = np.abs(self.marks - point)
        return int(self.links[gaps.argmin()]) if (gaps <= MARK_REACH).any() else None


def _own_frames(atlas: Atlas, frames: Ints) -> Floats:
    tracks = atlas.graph.track[frames]
    rates = np.array([atlas.clip_of(track).fps for track in tracks.tolist()])
    return atlas.graph.clip_seconds(frames, tracks) * rates


def distance_map(atlas: Atlas, source: int, target: int) -> DistanceMap:
    graph, half = atlas.graph, atlas.graph.settings.half
    samples, fitting, ends = [], [], []
    for track in (source, target):
        first, stop = graph.tracks.bounds[track : track + 2]
        frames = np.linspace(first, stop - 1, min(stop - first, MOST_SAMPLES)).round().astype(int)
        samples.append(frames)
        fitting.append((frames >= first + half) & (frames < stop - half))
        margin = atlas.clip_of(track).fps / RATE / 2
        ends.append(_own_frames(atlas, frames[[0, -1]]) + np.array([-margin, margin]))
    rms = np.full((len(samples[1]), len(samples[0])), np.nan)
    if fitting[0].any() and fitting[1].any():
        a, b = (windows(atlas.library, graph, samples[k][fitting[k]], half) for k in (0, 1))
        weight = limit(1.0, joint_weights(atlas.library, graph), half)
        rms[np.ix_(fitting[1], fitting[0])] = np.sqrt(np.maximum(all_distances(b, a), 0) / weight)

    links, clips = atlas.links, len(atlas.clips)
    own = np.arange(*np.searchsorted(links.source, atlas.bounds[source : source + 2]))
    into_target = graph.track[links.target[own]] == target % clips
    own = own[into_target & (links.flips[own] == (target >= clips))]
    least, most = ends[0] + 1j * ends[1]
    axes = plots.Axes(LOW, HIGH, least, most)
    return DistanceMap(atlas, source, target, samples[0], samples[1], rms, own, axes)


def draw_map(found: DistanceMap, palette: Palette) -> list[Sketch]:
    atlas, marks = found.atlas, Sketch()
    dots = len(found.links)
    sketch = plots.draw_card("Distance map", f"dots: {count(dots, 'transition')}", palette)
    measured = found.rms[np.isfinite(found.rms)]
    worst = max(np.quantile(measured, 0.97) if len(measured) else 0, 2 * atlas.graph.threshold)
    pixels = ramp(DISTANCES, np.nan_to_num(found.rms) / worst)
    pixels[np.isnan(found.rms)] = palette.unusable
    key = ramp(DISTANCES, np.linspace(0, 1, 64)[:, None])
    sketch.images += [Image(pixels, LOW, HIGH), Image(key, SCALE_LOW, SCALE_HIGH)]
    sketch.lines(box_outlines(SCALE_LOW, SCALE_HIGH), 1.0, palette.edge)
    scale = plots.Axes(SCALE_LOW, SCALE_HIGH, 0j, 1 + 100j * worst)
    sketch.text("cm", SCALE_HIGH - 12 + 8j, plots.TEXT_SIZE, palette.faint)
    for value in plots.round_ticks(0, 100 * worst):
        at = complex(scale.place(1, value)) + 5 - 4j
        sketch.text(f"{value:g}", at, plots.TEXT_SIZE, palette.faint)

    source, target = atlas.clip_of(found.source), atlas.clip_of(found.target)
    mirrored = " mirrored" if found.target >= len(atlas.clips) else ""
    names = f"from {source.name}, frame", f"to {target.name}{mirrored}, frame"
    plots.draw_axes(sketch, found.axes, names, palette, grid=False)

    kinds, radius = atlas.links.kind[found.links], 4.0 if dots <= CROWDED else 2.6
    colours = link_colours(kinds, atlas.links.cost[found.links], palette)
    colours[kinds == Kind.ORDINARY] = MARK
    marks.specks(found.marks, radius + 2.2, rgb(0))
    marks.specks(found.marks, radius + 0.4, colours)
    return [sketch, marks]
