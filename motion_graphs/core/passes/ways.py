"""A take across a set with no path to follow. The set is mapped only as far as proves needed."""

from contextlib import suppress
from dataclasses import replace

from ..base.errors import RequestError
from ..base.skeleton import from_above
from ..environment.floor_plan import Environment, floor_plan
from ..environment.level import OffGroundError, faults, trace, walls_crossed
from ..graph.graph_model import Graph
from ..library.library_model import Library
from ..pipeline import Take, make_take
from ..request import Request
from .ground import make_take_on


def find_way(
    environment: Environment, library: Library, graph: Graph, request: Request, start: complex
) -> tuple[Request, Take]:
    """The request with its floor plan, and the take."""
    terrain, wanders = environment.terrain, not request.waypoints

    def attempt(whole: bool, edges: bool, slopes: bool = False) -> tuple[Request, Take]:
        plan = floor_plan(environment, replace(request, start=start), whole, edges, slopes)
        planned = replace(request, floor_plan=plan)
        if terrain is None:
            return planned, make_take(library, graph, planned)
        return planned, make_take_on(terrain, library, graph, planned)

    def hardship(found: tuple[Request, Take]) -> tuple[bool, bool]:
        """Whether it crosses a wall of the ground, and any of it that is too steep."""
        if terrain is None:
            return False, False
        hips = from_above(found[1].motion.heads[:, library.body.hips])
        level = trace(terrain, hips, request.scale)
        return bool(walls_crossed(terrain, level, 1)), bool(faults(terrain, level, 1))

    best, refusal = None, None
    try:
        best = attempt(whole=False, edges=wanders and not request.loop)
    except OffGroundError as error:
        refusal = error
    except RequestError:
        if wanders or not len(environment.obstacles):
            raise
        best = attempt(whole=True, edges=False)
    # The ground's edges and slopes are known only roughly, so they count once a walk has met one.
    for slopes in (True, False):
        if best and not any(hardship(best)[: 1 + slopes]):
            break
        with suppress(RequestError):
            found = attempt(whole=True, edges=True, slopes=slopes)
            best = min(best, found, key=hardship) if best else found
    if best is None:
        assert refusal is not None
        raise refusal
    return best
