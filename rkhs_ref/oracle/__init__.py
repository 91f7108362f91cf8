"""What users call. Each function lets a search propose, and has the core decide."""
