"""Let a hook or a command have a running server answer its call, which spares it the imports and the scan of the tree.

A server listens on a Unix socket in a folder of the cache that only its user can enter. For each connection it sends
`READY`, reads one line of JSON with the call, and sends the reply as JSON or closes the connection with none.

Invariant: this only saves time. A server sends only complete replies, and without one the caller works alone.
"""
