"""A take's arrivals, transitions and footfalls, as its pose markers."""

from collections.abc import Iterator
from typing import Any

from ...core.report import Report
from ..data import blobs
from ..data.properties import stored

KINDS = ("arrivals", "transitions", "footfalls")


def show(take: Any, arrivals: bool, transitions: bool, footfalls: bool) -> None:
    for kind, shown in zip(KINDS, (arrivals, transitions, footfalls), strict=True):
        setattr(stored(take), f"show_{kind}", bool(shown))
    refresh(take)


def refresh(take: Any) -> None:
    """Makes the take's markers again. Those that the animator added, moved or renamed stay."""
    record = stored(take)
    ours = {(made.name, made.frame) for made in record.markers}
    for marker in reversed(take.pose_markers[:]):
        if (marker.name, marker.frame) in ours:
            take.pose_markers.remove(marker)
    record.markers.clear()
    for name, take_frame in _events(record, blobs.read(record.report, Report)):
        marker, made = take.pose_markers.new(name), record.markers.add()
        marker.frame, marker.select = record.frame_start + take_frame, False
        made.name, made.frame = marker.name, marker.frame


def _events(record: Any, report: Report) -> Iterator[tuple[str, int]]:
    if record.show_arrivals:
        yield from ((arrival.name or "End", arrival.take_frame) for arrival in report.arrivals)
    if record.show_transitions:
        for piece in report.pieces[1:]:
            yield piece.clip + (" (bridge)" if piece.bridged else ""), piece.take_frame
    if record.show_footfalls:
        for side, frames in zip(("L", "R", "Fore L", "Fore R"), report.all_footfalls, strict=False):
            yield from ((f"Foot.{side}", frame) for frame in frames)
