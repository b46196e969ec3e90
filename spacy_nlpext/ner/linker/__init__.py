"""Entity linking against the user's own knowledge base."""
