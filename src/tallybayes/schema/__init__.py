"""What each column holds, and how a cell becomes a feature."""
