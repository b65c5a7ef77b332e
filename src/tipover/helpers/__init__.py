"""The helper models and the LLM: everything that reads a text but is not under test."""
