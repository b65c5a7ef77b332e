"""Guarding a release: suites, replay and compare."""
