"""Free kick: curl, dip and lob a football past a wall and a keeper."""
