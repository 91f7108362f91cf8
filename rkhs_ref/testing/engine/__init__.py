"""Calls, records, shrinks and reports. A kind of subject brings its cases and its rules."""
