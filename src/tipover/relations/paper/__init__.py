"""The study's method: its five operators and its gate."""
