"""Decides whether a step may be taken: rules, risk, approvals, and the audit log."""
