"""Reading and writing files. Nothing here checks a claim."""
