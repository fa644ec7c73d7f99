"""Find the installed source of a project's dependencies. Nothing is run and nothing is fetched.

Each ecosystem has a module with one subclass of `package.Ecosystem`, listed in `installed.py`.
"""
