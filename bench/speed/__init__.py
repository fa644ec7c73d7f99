"""`daypack bench speed`: indexing, serving and freshness, beside the peers and two floors."""
