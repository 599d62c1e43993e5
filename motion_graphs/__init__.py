"""Motion Graphs for Blender. Importing this package does not import bpy."""

import atexit
import sys


def register() -> None:
    import bpy

    from . import cli
    from .blender import registration

    registration.register()
    cli.register()
    if not bpy.app.binary_path:
        atexit.register(_let_go_of_bpy)


def unregister() -> None:
    from . import cli
    from .blender import registration

    atexit.unregister(_let_go_of_bpy)
    cli.unregister()
    registration.unregister()


def _let_go_of_bpy() -> None:
    """Blender unregisters an add-on as it quits. The bpy module does not, and then crashes.

    It also hangs if anything still refers to it, as our node trees do, by way of our modules.
    """
    unregister()
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{__name__}."):
            vars(module).pop("bpy", None)
