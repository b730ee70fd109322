"""Locations in the checkout that tests and benchmarks read."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
PROLOG_LIBRARY = ROOT / "pl" / "pydt.pl"
TESTS = ROOT / "tests"
CASES = TESTS / "cases"
SAVED = TESTS / "saved"
SHARED = ROOT.parent / "shared"

CREDIT = EXAMPLES / "credit.csv"
HOUSES = EXAMPLES / "houses.csv"
LOANS = EXAMPLES / "loan-outcomes.csv"
PENGUINS = EXAMPLES / "penguins.csv"
TENNIS = EXAMPLES / "play-tennis.csv"
