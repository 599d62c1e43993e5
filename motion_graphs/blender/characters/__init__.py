"""The rig that performs a take: the library's own armature, or any other character."""


def register() -> None:
    from . import registration  # late, as the modules that this one needs import the package

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
