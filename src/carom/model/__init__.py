"""What the user describes: frozen values, validated once."""
