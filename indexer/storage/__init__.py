"""The database: where it lives, its schema, its writer and its reader."""
