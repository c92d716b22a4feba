"""The stored documents, files and series: their format, and reading, writing and moving them."""
