"""An LLM completes batches of chats, wherever it runs. Prompts belong to the operators and checks that use it."""
