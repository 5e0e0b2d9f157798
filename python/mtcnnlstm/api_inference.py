"""Public names and fit methods: inference."""

from .effects import average

__all__: list[str] = []


class Methods:
    """Methods of a fit, as `name = module.function`."""

    arm_means = average.arm_means
