"""What goes into a file with a character, and where it stands there."""

import numpy as np
from bpy.types import Object

from ....core.base import quat
from ....core.base.arrays import Floats
from ....core.base.skeleton import at_height
from ...scene import scenes
from ...scene.performer import Performer

Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def skins(character: Object) -> list[Object]:
    """The meshes that go with a rig."""
    meshes = (item for item in scenes.current().objects if item.type == "MESH")
    own = set(character.children_recursive)
    return [m for m in meshes if not m.hide_render and (m in own or m.find_armature() == character)]


def from_home(performer: Performer) -> Floats:
    """From the world to where the character stands at the origin, facing -Y."""
    home = np.eye(4)
    home[:3, :3] = quat.to_matrix(quat.about_axis(2, float(np.angle(1j * performer.facing))))
    home[:3, 3] = performer.to_world(at_height(np.array(performer.start)))
    return np.linalg.inv(home)
