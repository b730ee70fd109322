"""Reading a printed model."""


def get_body_lines(printed):
    """Return the lines of the tree or the rules of a model or its text, without the legend."""
    return str(printed).rstrip("\n").split("\n\n")[-2].splitlines()
