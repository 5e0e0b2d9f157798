"""Public names and fit methods: studies."""

__all__: list[str] = []


class Methods:
    """Methods of a fit, as `name = module.function`."""
