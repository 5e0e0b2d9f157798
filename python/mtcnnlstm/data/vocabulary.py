"""What labels and column names say about their coding.

These word lists are our own heuristics. They decide only whether to ask the user, and never which
value counts as 1.
"""

import re
import unicodedata

_NEGATION = r"no|not|non\w*|never|without|false"
_CONTROL = (
    rf"{_NEGATION}|^n$|^0+(?! \d)|un\w+ed|nothing|nil|null|absent|negative|off|inactive|before"
    r"|[ck]ontrol\w*|ctr?l|cntr?l|temoin|placebo\w*|pbo|plc?bo?|sham|dummy|mock|vehicle|saline"
    r"|usual\w*|standard\w*|std|routine|conventional|supportive|tau|soc|bsc|uc|bau"
    r"|wait\w*|obs|observation\w*|ref|reference|comparator|comparison|baseline|holdout"
)
_EVENT_FREE = r"alive|living|surviv(ed|ing|ors?)|(event|disease|progression|relapse) ?free"
_CENSORING = rf"\w*cnsr\w*|cnsor|(os|[a-z]fs|tt[a-z]|is|r|right)?cens(or\w*)?|{_EVENT_FREE}"
_EVENT = (
    r"yes|true|events?|dead|deaths?|died|deceased|fail\w*|relaps\w*|recurr\w*|progress\w*"
    r"|uncensored"
)


def reads_as_control(label: str) -> bool:
    """Say whether a label names a control arm, as "Placebo", "usual care" and "untreated" do."""
    return _has(_CONTROL, label)


def reads_as_censoring(name: str) -> bool:
    """Say whether a column's name suggests that 1 means censored, as CDISC's CNSR does."""
    return _has(_CENSORING, name) and not _has(rf"({_NEGATION}) ({_CENSORING})", name)


def reads_as_event(label: str) -> bool | None:
    """Say whether a status label names the event or its absence. None if it is not clear."""
    negated = _has(_NEGATION, label)
    if _has(rf"{_CENSORING}|lost|withdr\w*|ongoing", label):
        return None if negated or _has(r"dead|died|deceased", label) else False
    if negated:
        return False
    return True if _has(_EVENT, label) else None


def _has(pattern: str, text: str) -> bool:
    """Look for whole words, whatever their case, accents and separators."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain))
    return re.search(rf"\b({pattern})\b", " ".join(words).casefold()) is not None
