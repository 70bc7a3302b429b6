"""Bulk inserts, the database's clock, and locks between processes."""
