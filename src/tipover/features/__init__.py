"""What the API and the command both call. A folder for each feature."""
