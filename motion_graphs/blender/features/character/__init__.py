"""The rig that performs a take: the library's own armature, or any other character."""


def register() -> None:
    from . import (
        character_registration,  # late, as the modules that this one needs import the package
    )

    character_registration.register()


def unregister() -> None:
    from . import character_registration

    character_registration.unregister()
