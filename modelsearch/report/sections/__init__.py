"""The sections of the reports. Each function turns part of a result into blocks."""
