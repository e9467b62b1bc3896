"""Sentence models: texts in, vectors out."""

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
