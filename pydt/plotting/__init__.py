"""Rendering a `Diagram` or a `PanelSet` as SVG, as Graphviz DOT or as an interactive HTML page.

A diagram's SVG uses folding.py, shapes.py and layout.py, and that of panels panel_shapes.py. The
page lays out the same shapes in the browser.
"""
