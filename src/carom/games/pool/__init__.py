"""Pool: practice, and eight-ball against a friend or the computer."""
