"""What sort of file a path names: its language, its role, whether it is in scope or secret."""
