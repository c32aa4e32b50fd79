"""The browser app: a thin layer over the public functions and the reports' documents."""
