"""Join the facts of different files on demand: name binding and routes."""
