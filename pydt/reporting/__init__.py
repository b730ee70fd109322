"""The HTML report on a model and a table. It lays out what Prolog has computed and worded."""
