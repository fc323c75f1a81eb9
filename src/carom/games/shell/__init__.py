"""What every game stands on: the window, drawing, widgets, sound and saved scores."""
