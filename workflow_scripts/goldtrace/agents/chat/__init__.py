"""A model behind a chat-completions endpoint, as an agent."""
