"""A verdict as a stored result, as text, as figures and as a page."""
