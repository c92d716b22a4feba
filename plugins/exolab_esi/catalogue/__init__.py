"""What a file or a download states about each planet."""
