"""Word scores for one text."""
