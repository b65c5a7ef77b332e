"""Talking to a chat server, for the LLM that edits and for a prompted model under test."""
