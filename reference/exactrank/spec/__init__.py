"""Every definition, as the papers state it."""
