"""The order of events: the queue, the loop, the clock, and changes made from outside."""
