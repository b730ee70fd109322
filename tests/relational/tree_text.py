"""Reading a printed tree."""

from support.printed_models import get_body_lines


def get_root_test(model):
    """Return the text of the first branch of `model`."""
    return get_body_lines(model)[0].partition("  ")[0]
