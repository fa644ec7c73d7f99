"""Call edges, scored against compilers."""
