"""Where shapes are, and their distance, normal and curvature at a point. Nothing here knows of balls."""
