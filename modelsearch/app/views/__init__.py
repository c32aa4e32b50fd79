"""From a tab's state to HTML. Users' text goes in as plain strings, which htmltools escapes."""
