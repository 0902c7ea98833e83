"""Records a run into an event file.

It imports only what is built into the interpreter or loaded at every start, since any other module would take the
place of a program's own module of that name.
"""
