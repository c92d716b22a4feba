"""From a filter in words to the runs that match it."""
