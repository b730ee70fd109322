"""What the API does. Each operation takes a `ModelHandle`, never a `Model`."""
