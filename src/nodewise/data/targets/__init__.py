"""What is to be predicted, and what is known of it so far."""
