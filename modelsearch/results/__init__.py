"""What each command found, as frozen objects."""
