"""Files, threads and progress: code that depends on nothing about tables or models."""
