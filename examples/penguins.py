"""Learn a tree for penguin species, cross-validate it, and explain one prediction."""

from pathlib import Path

import pydt

penguins = Path(__file__).with_name("penguins.csv")
model = pydt.learn(penguins, target="species", min_leaf=5)
print(model, end="\n\n")
print(pydt.evaluate(penguins, target="species", min_leaf=5), end="\n\n")

bird = {
    "island": "Biscoe",
    "bill_length_mm": 47.5,
    "bill_depth_mm": None,  # a missing value
    "flipper_length_mm": 215,
    "body_mass_g": 5200,
}
print(model.why(bird))
