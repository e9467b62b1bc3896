"""Labels that are no random sample: finding that out, and allowing for it."""
