"""The rules for an estimator of the maximum mean discrepancy."""
