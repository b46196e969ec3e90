"""Questions over a SQLite database."""
