"""Desktop programs built on the public API. Their modules are not public."""
