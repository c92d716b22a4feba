"""Runs as people see them: tables, comparisons, charts and reports."""
