"""What replies cost: the payload log, joined to transcripts and priced."""
