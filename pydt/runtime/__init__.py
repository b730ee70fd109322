"""The embedded SWI-Prolog: start-up, terms and calls. It knows nothing of tables or models."""
