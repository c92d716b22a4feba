"""The global search of the moon's prior around one planet."""
