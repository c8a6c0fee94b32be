"""What is learned, as plain data that predicts."""
