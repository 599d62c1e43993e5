"""A command's result, for a person to read."""

from collections.abc import Iterator
from typing import Any


def lines(result: dict[str, Any]) -> Iterator[str]:
    for library in result.get("libraries", ()):
        clips, graph = library["clips"], library["graph"]
        seconds = sum(clip["seconds"] for clip in clips)
        yield f"{library['name']}: {len(clips)} clips, {seconds:.0f} s, {library['joints']} joints"
        if graph is None:
            yield "  no graph"
            continue
        stale = ", out of date" if graph["out_of_date"] else ""
        yield f"  {graph['transitions']} transitions at {100 * graph['threshold']:.1f} cm{stale}"
        for clip in clips if "outputs" not in result else ():
            usable = " off" if clip["usable"] is None else f"{clip['usable']:4.0%}"
            gaits = ", ".join(clip["gaits"])
            yield f"  {usable} {clip['seconds']:6.1f} s  {clip['name']}  ({gaits})"
    for take in result.get("takes", ()):
        yield (
            f"{take['name']}: {take['seconds']:.2f} s, {take['transitions']} transitions,"
            f" miss {100 * take['miss']:.1f} cm, foot slide {100 * take['foot_slide']:.1f} cm/s"
            + ("" if take["met"] else ", NOT MET")
        )
    if result.get("curves"):
        yield f"Curves: {', '.join(result['curves'])}"
    for file in result.get("outputs", ()):
        yield f"Wrote {file}"
