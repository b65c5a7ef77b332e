"""Cues that move the model: proposed on some rows, and put to the test on others."""
