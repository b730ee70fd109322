"""Parsing single numbers, dates and words. It uses no numpy, so that one row is read quickly."""
