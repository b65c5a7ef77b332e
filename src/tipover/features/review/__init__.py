"""People's verdicts and blind surveys."""
