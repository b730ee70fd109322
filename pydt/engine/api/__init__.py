"""Typed functions for the predicates of pl/bridge. Other packages never build or match a term."""
