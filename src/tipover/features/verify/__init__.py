"""The gate, on anyone's pairs."""
