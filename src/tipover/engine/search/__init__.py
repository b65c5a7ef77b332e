"""The search of one seed with one operator."""
