"""Models and tables in Prolog. `api` has a typed function for each predicate of pl/bridge."""
