"""A rule list as frozen objects, for use with `match`."""

from dataclasses import dataclass, field
from typing import Literal

from pydt.typing import Value

type Relation = Literal["=", "in", "not in", "<=", ">", "<", ">=", "known", "unknown"]


@dataclass(frozen=True, slots=True)
class Condition:
    """A test of one attribute. It holds for a missing value if it is "unknown" or `or_missing`."""

    attribute: str
    relation: Relation
    value: Value | tuple[Value, ...] | None
    """For "in" and "not in", a tuple of values. For "known" and "unknown", None."""
    or_missing: bool = False
    """Whether a missing value or an unseen category satisfies it too."""

    def __repr__(self) -> str:
        text = f"attribute={self.attribute!r}, relation={self.relation!r}, value={self.value!r}"
        return f"Condition({text}{', or_missing=True' if self.or_missing else ''})"


@dataclass(frozen=True, slots=True)
class Rule:
    """The first rule whose conditions all hold determines the label. The last has no conditions."""

    conditions: tuple[Condition, ...]
    label: Value
    coverage: float
    """The weight of the training rows that this rule classifies."""
    confidence: float
    """The fraction of that weight that has the label."""
    policy: tuple[int, ...] = field(default=(), kw_only=True)
    """The numbers of the policy's statements that decided the rule."""

    def __repr__(self) -> str:
        names = ["conditions", "label", "coverage", "confidence", *["policy"] * bool(self.policy)]
        return f"Rule({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"
