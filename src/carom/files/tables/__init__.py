"""Tables as people save them, whatever they hold: finding the header, reading cells, and writing results."""
