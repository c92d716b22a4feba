"""What follows from a catalogue's values, without any learning."""
