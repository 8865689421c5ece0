"""Second algorithms, for where the plain definition is too slow. None of them imports `spec`."""
