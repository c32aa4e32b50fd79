"""From a file or DataFrame to checked columns, and the encoding that turns them into terms."""
