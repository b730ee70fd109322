"""Reading tables and inferring the types of their columns.

`readers` extracts names and raw cells from a file or frame, and `parsing` parses single values.
`training` infers each column's type; `prediction` and `rows` apply a model's attributes instead.
"""
