"""The gate, and the checks that relations share."""
