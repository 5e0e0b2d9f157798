"""Public names and fit methods: papers."""

__all__: list[str] = []


class Methods:
    """Methods of a fit, as `name = module.function`."""
