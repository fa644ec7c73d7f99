"""Turn one file's text into its facts, in worker processes that can be killed."""
