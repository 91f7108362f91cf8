"""Someone else's k(X, Y): how to call it, where it changes, and how much it rounds."""
