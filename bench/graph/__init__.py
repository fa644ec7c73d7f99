"""Score each tool's call edges against what compilers say."""
