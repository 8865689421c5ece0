"""The claims of the papers as checks that run the library's own code."""
