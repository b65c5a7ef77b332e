"""A blind survey of variants: its design, the forms that raters fill in, and their answers."""
