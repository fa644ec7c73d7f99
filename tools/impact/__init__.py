"""Find the users and the tests of a definition. Shared by the tools."""
