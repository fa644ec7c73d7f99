"""Register daypack with coding agents, changing nothing else in their settings."""
