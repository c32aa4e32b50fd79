"""What cells hold: numbers, dates or levels."""
