"""Work out what replies cost, by joining the payload log to transcripts and pricing it."""
