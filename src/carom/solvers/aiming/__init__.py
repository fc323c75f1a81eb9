"""The parts of `aim`: the question, the flights that answer it, and the searches among them."""
