"""Simulated curves as files and pictures."""
