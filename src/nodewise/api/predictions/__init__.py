"""What ``classify`` and ``regress`` return, for each kind of target."""
