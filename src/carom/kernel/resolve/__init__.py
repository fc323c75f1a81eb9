"""What happens at a contact: impacts, joints, shared hits and crowds."""
