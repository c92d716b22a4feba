"""Planets in order of their index, as a table and as a page."""
