"""Which column plays which part in a fit."""

from collections.abc import Iterable, Sequence

from ..core.errors import InputError
from ..data.trajectory import Trajectory
from ..treatments.arms import Arms
from ..treatments.dose import Dose
from .base import Outcome
from .followed import Followed
from .survival import Survival


def any_outcomes(outcomes: Outcome | Iterable[Outcome]) -> tuple[Outcome, ...]:
    """Return one or several outcomes as a tuple. Only the causes of one time may share a name."""
    listed = tuple(outcomes) if isinstance(outcomes, Iterable) else (outcomes,)
    if not listed or not all(isinstance(outcome, Outcome) for outcome in listed):
        raise InputError(
            "`outcomes` must list at least one of Continuous(...), Binary(...), Count(...), "
            "Survival(...) and Recurrent(...)."
        )
    single = (each for each in listed if not (isinstance(each, Survival) and each.competing))
    _refuse_repeats([outcome.name for outcome in single], "an outcome")
    return listed


def as_outcomes(outcomes: Outcome | Iterable[Outcome]) -> tuple[Outcome, ...]:
    """Do the same for the published networks and the studies, which take only plain times."""
    listed = any_outcomes(outcomes)
    for each in listed:
        if isinstance(each, Followed) and (
            not isinstance(each, Survival) or each.competing or each.delayed
        ):
            raise InputError(
                f"'{each.name}' has competing risks, delayed entry or recurrent events, which only "
                "the default model of fit_mtcnnlstm() takes."
            )
    return listed


def as_covariates(
    covariates: str | Trajectory | Iterable[str | Trajectory] | None,
) -> tuple[str | Trajectory, ...]:
    """Return any number of covariates as a tuple, each with a name of its own."""
    if covariates is None:
        return ()
    single = isinstance(covariates, str) or not isinstance(covariates, Iterable)
    listed: tuple = (covariates,) if single else tuple(covariates)  # type: ignore[arg-type]
    if not all(isinstance(item, str | Trajectory) for item in listed):
        raise InputError("`covariates` must list column names, or Trajectory(...) histories.")
    _refuse_repeats(
        [item if isinstance(item, str) else item.name for item in listed], "a covariate"
    )
    return listed


def plain_treatment(treatment: object, what: str) -> str:
    """Refuse `Arms` and `Dose` where only a column with two values will do."""
    if not isinstance(treatment, str):
        raise InputError(
            f"{what} takes the name of a treatment with two values, not {type(treatment).__name__}."
            " For other designs use fit_mtcnnlstm()."
        )
    return treatment


def double_role(
    outcomes: Sequence[Outcome], treatment: str, covariates: Sequence[str | Trajectory]
) -> str | None:
    """Describe the first column that has two roles, which makes a design circular."""
    roles = [(treatment, "the treatment")]
    roles += [(name, "an outcome") for outcome in outcomes for name in outcome.columns]
    for item in covariates:
        names = [item] if isinstance(item, str) else item.columns
        roles += [(name, "a covariate") for name in names]
    seen: dict[str, str] = {}
    for name, role in roles:
        if seen.setdefault(name, role) != role:
            return f"Column '{name}' is both {seen[name]} and {role}."
    return None


def refuse_double_roles(
    outcomes: Sequence[Outcome],
    treatment: str | Arms | Dose,
    covariates: Sequence[str | Trajectory],
    **roles: object,
) -> None:
    """Refuse a circular design. Weights, clusters and propensities may also be covariates."""
    treatment = treatment.name if isinstance(treatment, Arms | Dose) else treatment
    if not isinstance(treatment, str):
        raise InputError(f"`treatment` must be a column's name, not {type(treatment).__name__}.")
    if fault := double_role(outcomes, treatment, covariates):
        raise InputError(f"{fault} No causal effect is defined then: give it one role.")
    taken = {name: "an outcome" for outcome in outcomes for name in outcome.columns}
    taken[treatment] = "the treatment"
    for role, name in roles.items():
        if isinstance(name, str) and taken.setdefault(name, f"`{role}`") != f"`{role}`":
            raise InputError(
                f"Column '{name}' is both {taken[name]} and `{role}`. Give it one role."
            )
    instrument = roles.get("instrument")
    if isinstance(instrument, str) and double_role([], instrument, covariates):
        raise InputError(
            f"Column '{instrument}' is both a covariate and `instrument`. Give it one role."
        )
    for outcome in outcomes:
        # Another outcome's follow-up time is a natural exposure.
        for name in {*outcome.exposures} & {outcome.name, treatment}:
            raise InputError(
                f"Column '{name}' is both {taken[name]} and `exposure`. Give it one role."
            )


def _refuse_repeats(names: Sequence[str], role: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"Column '{name}' is given twice as {role}. Give it once.")
        seen.add(name)
