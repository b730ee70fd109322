"""Immutable results. None of them calls the engine."""
