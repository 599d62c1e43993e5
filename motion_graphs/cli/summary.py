"""What a command prints for a person to read: its progress, its warnings and its result."""

import time
from collections.abc import Iterator
from typing import Any, TextIO

from ..core.base.wording import count

_REPEAT_SECONDS = 0.1, 5.0  # between reports of one stage: on a terminal, and in a log


class Messages:
    """Progress, on one line where there is a terminal; warnings; and the files written so far."""

    def __init__(self, stream: TextIO) -> None:
        self.stream, self.quiet = stream, False
        self.written: list[str] = []
        self._stage, self._shown_at, self._width = "", 0.0, 0

    def progress(self, share: float, stage: str) -> None:
        live = self.stream.isatty()
        recent = time.monotonic() - self._shown_at < _REPEAT_SECONDS[not live]
        if self.quiet or (stage == self._stage and recent):
            return
        self._stage, self._shown_at, line = stage, time.monotonic(), f"{share:4.0%} {stage}"
        print(line.ljust(self._width), end="\r" if live else "\n", file=self.stream, flush=True)
        self._width = len(line) * live

    def clear(self) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=self.stream, flush=True)
        self._width = 0

    def say(self, line: str) -> None:
        self.clear()
        print(line, file=self.stream, flush=True)


def lines(result: dict[str, Any]) -> Iterator[str]:
    for library in result.get("libraries", ()):
        clips, graph = library["clips"], library["graph"]
        seconds = sum(clip["seconds"] for clip in clips)
        size = f"{count(len(clips), 'clip')}, {seconds:.0f} s, {library['joints']} joints"
        marked = " (current)" if library["current"] and len(result["libraries"]) > 1 else ""
        yield f"{library['name']}{marked}: {size}"
        if graph is None:
            yield "  no graph"
            continue
        stale = ", out of date" if graph["out_of_date"] else ""
        joins = count(graph["transitions"], "transition")
        yield f"  {joins} at {100 * graph['threshold']:.1f} cm{stale}"
        if "outputs" not in result:
            yield "  usable   length  clip"
            yield from map(_clip_line, clips)
    for take in result.get("takes", ()):
        yield (
            f"{take['name']}: {take['seconds']:.2f} s,"
            f" {count(take['transitions'], 'transition')},"
            f" miss {100 * take['miss']:.1f} cm, foot slide {100 * take['foot_slide']:.1f} cm/s"
            + ("" if take["met"] else ", NOT MET")
        )
    if result.get("left_out"):
        yield f"Left out: {', '.join(result['left_out'])}"
    if graph := result.get("graph"):
        yield (
            f"{graph['seconds']:.0f} s of motion, {count(graph['transitions'], 'transition')},"
            f" {graph['megabytes']:.1f} MB less meshes and textures"
        )
        yield f"Paces: {', '.join(f'{pace:.1f}' for pace in graph['paces'])} m/s"
        yield f"Tags: {', '.join(graph['tags'])}"
    if result.get("curves"):
        yield f"Curves: {', '.join(result['curves'])}"
    for file in result.get("outputs", ()):
        yield f"Wrote {file}"


def _clip_line(clip: dict[str, Any]) -> str:
    usable = "new" if clip["usable"] is None else f"{clip['usable']:.0%}"
    state = usable if clip["enabled"] else "off"
    gaits = f"  ({', '.join(clip['gaits'])})" if clip["gaits"] else ""
    return f"  {state:>6} {clip['seconds']:6.1f} s  {clip['name']}{gaits}"
