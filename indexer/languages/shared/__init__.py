"""What all languages share: the rules that each one fills in, and the scopes and paths that those rules work on."""
