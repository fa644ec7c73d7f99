"""The project's plan files: task packs, the handover, and the hard rules that go with a path. They are only read."""
