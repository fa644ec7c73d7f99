"""`daypack bench ledger` measures task packs on made-up projects, and on checklists of real fixes."""
