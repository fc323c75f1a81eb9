"""The compiled core: memory in, status out. It imports nothing else of Carom."""
