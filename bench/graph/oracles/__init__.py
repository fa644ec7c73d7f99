"""Each language has one small program here that asks its compiler where each call goes.

Each runs in the checkout's top folder, reads source paths from stdin, one a line, and prints its compiler's version and
then a line per call: `path`, `line`, `name` and `target`, joined by tabs. The target is the file that holds the
callee's body, `-` for a library's callee, and `?` if the compiler cannot tell which body runs. The name is the defined
one where there is a body, else the written one.
"""
