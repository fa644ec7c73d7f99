"""Each module here finds the routes, groups and mounts of one family of web frameworks that are written alike."""
