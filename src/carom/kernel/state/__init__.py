"""The structs that the kernel and its hosts share, and what is written into the log. All values are SI."""
