"""`daypack bench speed` times indexing, serving and freshness, beside the peers, a bare parse and a bare server."""
