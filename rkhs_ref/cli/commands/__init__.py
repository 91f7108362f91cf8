"""One module a command, named as the command is, with its docstring as its help.

Each has add_arguments(parser) and run(arguments) -> Outcome. All are imported at start-up, so each
imports sympy or any other slow library inside `run`.
"""
