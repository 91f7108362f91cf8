"""Writing a certificate as a file that Coq checks."""
