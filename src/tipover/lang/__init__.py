"""What is true of each language."""
