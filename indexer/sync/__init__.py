"""Keep the database in line with the disk: discovery, scanning, watching and updating."""
