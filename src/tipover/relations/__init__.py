"""The ways in which a variant may differ from its seed. A folder each."""
