"""Notes from a SQL query, and entities into a table, in SQLite or PostgreSQL."""
