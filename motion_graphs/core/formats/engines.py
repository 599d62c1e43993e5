"""What each game engine wants of a file of takes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Engine:
    label: str
    suffix: str
    z_up: bool = False
    rig_name: str = ""  # for the armature's node, in place of its own
    loop_mark: str = ""  # ends the name of an animation that is to repeat


ENGINES = {
    # Its importer takes the mark off the name again.
    "GODOT": Engine("Godot", ".glb", loop_mark="-loop"),
    "UNITY": Engine("Unity", ".fbx"),
    # Under any other name, the node would become the root bone.
    "UNREAL": Engine("Unreal", ".fbx", z_up=True, rig_name="Armature"),
}
