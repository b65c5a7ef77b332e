"""The two LLM operators of the paper, with their prompts."""
