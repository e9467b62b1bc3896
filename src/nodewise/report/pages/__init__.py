"""What each kind of report says, as the parts that one template lays out."""
