"""The `rkhs-ref` command: arguments in, text or JSON out, and no mathematics."""
