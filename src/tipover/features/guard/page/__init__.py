"""A comparison's report.html."""
