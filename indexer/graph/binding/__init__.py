"""Bind names to their definitions, on demand.

The binder is one object, built from layers. Each layer is a class in a module of its own and extends the one before:

    base → modules → names → types → bases → members → results → expressions → variables
         → hierarchy → targets → guesses → edges → mentions → search

`base` declares the few questions that a layer asks of a later one. docs/call-graph.md gives the job of each module.
"""
