"""The trial: any agent answers developers' questions with and without a tool, and its bill is compared."""
