"""What the commands share: their options, data, saved models and output."""
