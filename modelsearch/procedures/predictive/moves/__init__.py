"""The compiled part of the second search: adding, dropping and swapping terms."""
