"""Ten reference sets with monotone attributes, for the benchmarks of learning under a policy."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from harness import get_reference_directory, read_reference_frame
from sklearn.metrics import roc_auc_score


@dataclass(frozen=True)
class MonotoneSet:
    """A reference set whose `classes` rise along the `directions`.

    A direction is 1 or -1 for a number, or lists the values of a nominal attribute.
    """

    source: str
    classes: list[str]
    directions: dict[str, int | list[str]]
    merged_classes: dict[str, str] = field(default_factory=dict)

    def read_table(self):
        """Return the features, with ordered categoricals; the labels; and each row's fold."""
        features = read_reference_frame(self.source)
        labels = features.pop(features.columns[-1]).replace(self.merged_classes)
        for name, direction in self.directions.items():
            if isinstance(direction, list):
                features[name] = pd.Categorical(features[name], direction, ordered=True)
        folds = np.loadtxt(get_reference_directory() / "folds" / f"{self.source}.txt", int)
        return features.dropna(axis="columns", how="all"), labels, folds

    def format_policy(self):
        return "".join(
            f"monotone({name!r}, {self.classes[:: -1 if direction == -1 else 1]}).\n"
            for name, direction in self.directions.items()
        )

    def get_sign(self, name):
        """Return the entry of scikit-learn's `monotonic_cst` for the codes of the column `name`."""
        direction = self.directions.get(name, 0)
        return 1 if isinstance(direction, list) else direction

    def compute_auc(self, labels, probabilities):
        """Return the mean AUC over the class boundaries; `probabilities` follow `classes`."""
        ranks = labels.map(self.classes.index).to_numpy()
        return np.mean(
            [
                roc_auc_score(ranks >= rank, probabilities[:, rank:].sum(axis=1))
                for rank in range(1, len(self.classes))
            ]
        )


def _split_values(**texts):
    return {name: text.split(",") for name, text in texts.items()}


_CREDIT = _split_values(
    checking_status="<0,0<=X<200,>=200,no checking",
    savings_status="<100,100<=X<500,500<=X<1000,>=1000,no known savings",
    employment="unemployed,<1,1<=X<4,4<=X<7,>=7",
) | dict.fromkeys(["duration", "credit_amount", "installment_commitment"], -1)
_CELLS = """Clump_Thickness Cell_Size_Uniformity Cell_Shape_Uniformity Marginal_Adhesion
    Single_Epi_Cell_Size Bare_Nuclei Bland_Chromatin Normal_Nucleoli Mitoses"""
_HEART = dict.fromkeys(["age", "trestbps", "chol", "oldpeak", "ca"], 1)
_HEART |= {"thalach": -1, "exang": ["no", "yes"]}
_CAR = _split_values(
    buying="vhigh,high,med,low",
    maint="vhigh,high,med,low",
    doors="2,3,4,5more",
    persons="2,4,more",
    lug_boot="small,med,big",
    safety="low,med,high",
)
_NURSERY = _split_values(
    parents="great_pret,pretentious,usual",
    has_nurs="very_crit,critical,improper,less_proper,proper",
    form="foster,incomplete,completed,complete",
    children="more,3,2,1",
    housing="critical,less_conv,convenient",
    finance="inconv,convenient",
    social="problematic,slightly_prob,nonprob",
    health="not_recom,priority,recommended",
)
_BALANCE = {"left-weight": -1, "left-distance": -1, "right-weight": 1, "right-distance": 1}

MONOTONE_SETS = {
    "diabetes": MonotoneSet(
        "diabetes",
        ["tested_negative", "tested_positive"],
        dict.fromkeys(["preg", "plas", "mass", "pedi", "age"], 1),
    ),
    "credit-g": MonotoneSet("credit-g", ["bad", "good"], _CREDIT),
    "adult": MonotoneSet(
        "adult",
        ["<=50K", ">50K"],
        dict.fromkeys(["education-num", "capital-gain", "hours-per-week"], 1),
    ),
    "breast-w": MonotoneSet("breast-w", ["benign", "malignant"], dict.fromkeys(_CELLS.split(), 1)),
    "heart-c": MonotoneSet("heart-c", ["<50", ">50_1"], _HEART),
    "heart-h": MonotoneSet("heart-h", ["<50", ">50_1"], _HEART),
    "car-binary": MonotoneSet("car", ["unacc", "acc"], _CAR, {"good": "acc", "vgood": "acc"}),
    "car": MonotoneSet("car", ["unacc", "acc", "good", "vgood"], _CAR),
    "nursery": MonotoneSet(
        "nursery",
        ["not_recom", "spec_prior", "priority", "very_recom"],
        _NURSERY,
        {"recommend": "very_recom"},
    ),
    "balance-scale": MonotoneSet("balance-scale", ["L", "B", "R"], _BALANCE),
}
