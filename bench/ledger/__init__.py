"""`daypack bench ledger`: task packs on made-up projects, and on checklists of real fixes."""
