"""What a fit learnt, apart from its network: the file that holds it, and how it meets another network."""
