"""Running long work: jobs on the cores or on an executor, and progress bars."""
