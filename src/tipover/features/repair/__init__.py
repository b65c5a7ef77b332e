"""Training a model on its own failures."""
