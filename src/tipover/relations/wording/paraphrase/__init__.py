"""An LLM says the same thing without the words that the model leans on."""
