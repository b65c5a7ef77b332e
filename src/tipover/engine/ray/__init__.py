"""Running workers on a Ray cluster."""
