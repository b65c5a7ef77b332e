"""A scan: its plan, its figures, the judge of its evidence, and its page."""
