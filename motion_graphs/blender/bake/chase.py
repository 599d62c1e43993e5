"""The live controller, run over the scene's frames after an animated object."""

from bpy.types import Object

from ...core.base.capacity import check_take
from ...core.base.errors import RequestError
from ...core.controller import Controller
from ...core.cues import Cues
from ...core.environment.floor_plan import Environment
from ...core.graph.graph_model import Graph
from ...core.pipeline import Take
from ...core.request import Request
from ..scene import scenes
from ..scene.performer import Performer


def controller_for(
    performer: Performer, graph: Graph, environment: Environment, seed: int = 0
) -> Controller:
    """A live controller that starts where the character stands."""
    start, facing, scale = performer.start, performer.facing, performer.scale
    return Controller(
        performer.library, graph, scenes.frame_rate(), start, facing, seed, environment, scale
    )


def chase(
    performer: Performer,
    graph: Graph,
    request: Request,
    environment: Environment,
    target: Object,
    first: int,
    cues: Cues | None,
) -> Take:
    last = scenes.current().frame_end
    if request.seconds:
        last = first + round(request.seconds * request.fps)
    if last <= first:
        raise RequestError(
            f"A chase from frame {first} to {last} has no length: give seconds, or an earlier start"
        )
    check_take((last - first) / request.fps, request.fps, request.bones)
    controller = controller_for(performer, graph, environment, request.seed)
    with scenes.at_frame(first), scenes.evaluated(target):
        for frame in range(first, last + 1):
            scenes.current().frame_set(frame)
            controller.chase(performer.place_of(target), request.speed, request.tags)
    return controller.record(performer.transfer, cues)
