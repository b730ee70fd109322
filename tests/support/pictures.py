"""Reading the text of rendered pictures."""

import shutil
from xml.etree import ElementTree

import pytest

from support.runners import get_stdout, run_process


def list_texts(svg):
    elements = ElementTree.fromstring(svg).findall(".//{*}text")
    return [(element.text or "").replace("\xa0", " ").strip() for element in elements]


def _list_groups(element, css_class):
    groups = element.findall(".//{*}g[@class]")
    return [group for group in groups if css_class in group.get("class").split()]


def list_node_texts(svg, css_class="node"):
    """Return the lines of each node with `css_class`, after its edge label's, without leaf ids."""
    root = ElementTree.fromstring(svg)
    for group in _list_groups(root, "leaf-ids"):
        group.clear()
    groups = _list_groups(root, css_class)
    return [[text.text for text in group.findall(".//{*}text")] for group in groups]


def list_leaf_ids(svg, css_class="node"):
    """Return the text of the leaf ids of each node that has `css_class`."""
    nodes = _list_groups(ElementTree.fromstring(svg), css_class)
    return [ids[0].text for node in nodes for ids in _list_groups(node, "leaf-ids")]


def run_graphviz(dot):
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    result = run_process("dot", "-Tsvg", stdin=dot)
    assert result.stderr == ""
    return get_stdout(result)
