"""One message: its bytes, its identity, its parts, its text and its tokens."""
