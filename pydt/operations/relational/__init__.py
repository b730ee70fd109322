"""Models whose features are derived from related tables or from a Prolog program."""
